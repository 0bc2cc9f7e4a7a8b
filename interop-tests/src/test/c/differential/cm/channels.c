/* An event channel's descriptor under poll, select and epoll, with signals, and among threads. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <unistd.h>

#include "support/ucma_text.h"

enum { THREADS = 4, EVENTS_EACH = 25 };

/* Causes one event, which may come only after this returns. */
static struct id start_event(int channel)
{
    struct id id = make_id(channel, RDMA_PS_TCP);
    MUST(resolve_address(id, address_of(NULL, 0), address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0);
    return id;
}

static struct id add_event(int channel)
{
    struct id id = start_event(channel);
    settle();
    return id;
}

static void take_event(int channel)
{
    struct rdma_ucm_event_resp event;
    MUST(get_event(channel, &event) == 0);
}

static void make_blocking(int channel)
{
    MUST(fcntl(channel, F_SETFL, 0) == 0);
}

static void observe_readable(const char *moment, int channel)
{
    struct pollfd watch = {.fd = channel, .events = POLLIN | POLLRDNORM | POLLPRI};
    MUST(poll(&watch, 1, 0) >= 0);
    fd_set set;
    FD_ZERO(&set);
    FD_SET(channel, &set);
    observe(moment, "poll %x, select %d", watch.revents, select(channel + 1, &set, NULL, NULL, &(struct timeval){0}));
}

SCENARIO(readable_exactly_while_an_event_waits)
{
    int channel = open_channel();
    struct rdma_ucm_event_resp event;
    observe_readable("new", channel);
    observe_error("get from an empty channel", get_event(channel, &event));
    add_event(channel);
    struct id second = add_event(channel), third = add_event(channel);
    observe_readable("three events", channel);
    take_event(channel);
    observe_readable("one read", channel);
    MUST(destroy_id(second, NULL) == 0);
    observe_readable("one destroyed", channel);
    MUST(migrate_id(&third, open_channel(), NULL) == 0);
    observe_readable("one migrated", channel);
    observe_readable("its new channel", third.channel);
    MUST(destroy_id(third, NULL) == 0);
    observe_readable("its new channel without it", third.channel);
}

SCENARIO(writable)
{
    struct pollfd watch = {.fd = open_channel(), .events = POLLOUT};
    observe("poll for POLLOUT", "%d", poll(&watch, 1, 0));
}

SCENARIO(an_id_without_a_name_has_no_events)
{
    struct pair pair = make_pair(RDMA_PS_TCP, REQUESTED);
    MUST(destroy_id(pair.connector, NULL) == 0);
    settle();
    observe_readable("the connector gave up before the accept", pair.listener.channel);

    struct id nameless;
    MUST(create_id(pair.connector.channel, RDMA_PS_TCP, QP_RC, 0, &nameless) == 0);
    MUST(resolve_address(nameless, address_of(NULL, 0), address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0);
    settle();
    observe_readable("an id with user handle 0 is resolved", nameless.channel);
}

static int watch_with(int channel, uint32_t mode)
{
    int watcher = epoll_create1(EPOLL_CLOEXEC);
    MUST(epoll_ctl(watcher, EPOLL_CTL_ADD, channel, &(struct epoll_event){.events = EPOLLIN | mode}) == 0);
    return watcher;
}

static void observe_wake_up(const char *moment, int watcher)
{
    struct epoll_event event = {0};
    MUST(epoll_wait(watcher, &event, 1, 0) >= 0);
    observe(moment, "%x", event.events);
}

static void try_epoll(uint32_t mode)
{
    int channel = open_channel();
    int watcher = watch_with(channel, mode);
    observe_wake_up("empty", watcher);
    add_event(channel);
    observe_wake_up("one event", watcher);
    observe_wake_up("asked again", watcher);
    add_event(channel);
    observe_wake_up("a second event behind the first", watcher);
    take_event(channel);
    observe_wake_up("the first is read", watcher);
    MUST(destroy_id(make_id(channel, RDMA_PS_TCP), NULL) == 0);
    observe_wake_up("another id is destroyed", watcher);
    MUST(epoll_ctl(watcher, EPOLL_CTL_MOD, channel, &(struct epoll_event){.events = EPOLLIN | mode}) == 0);
    observe_wake_up("armed again", watcher);
    take_event(channel);
    observe_wake_up("both are read", watcher);
    MUST(destroy_id(add_event(channel), NULL) == 0);
    observe_wake_up("an event came and was withdrawn", watcher);
    add_event(channel);
    observe_wake_up("a third event", watcher);
    observe_wake_up("a watcher that comes late", watch_with(channel, mode));
    close(channel);
    observe_wake_up("closed", watcher);
}

SCENARIO(epoll_level_triggered)
{
    try_epoll(0);
}

SCENARIO(epoll_edge_triggered)
{
    try_epoll(EPOLLET);
}

SCENARIO(epoll_one_shot)
{
    try_epoll(EPOLLONESHOT);
}

SCENARIO(epoll_edge_triggered_one_shot)
{
    try_epoll(EPOLLET | EPOLLONESHOT);
}

SCENARIO(an_edge_for_each_of_many_events)
{
    int channel = open_channel();
    int watcher = watch_with(channel, EPOLLET);
    int edges = 0;
    struct epoll_event event;
    for (bool woken = true; woken && edges < 300; edges += woken) {
        start_event(channel);
        woken = epoll_wait(watcher, &event, 1, PATIENCE_MILLIS) == 1;
    }
    observe("edges", "%d", edges);
    while (edges-- > 0)
        take_event(channel);
    observe_readable("all are read", channel);
}

SCENARIO(migrating_unread_events)
{
    int first = open_channel(), second = open_channel();
    struct id id = add_event(first);
    MUST(resolve_route(id, 1000) == 0);
    settle();
    add_event(first);
    MUST(migrate_id(&id, first, NULL) == 0);
    add_event(second);
    MUST(migrate_id(&id, second, NULL) == 0);
    observe("old channel", "%s", drain_events(first));
    observe("new channel", "%s", drain_events(second));
}

SCENARIO(migrating_a_listener_with_an_unread_request)
{
    struct pair pair = make_pair(RDMA_PS_TCP, ROUTED);
    MUST(connect_with(pair.connector, usual_parameters()) == 0);
    settle();
    MUST(migrate_id(&pair.listener, open_channel(), NULL) == 0);
    observe_error("accept on the new channel",
                  accept_with(expect_request(pair.listener.channel), usual_parameters(), USER_HANDLE));
}

static void on_signal(int number __attribute__((unused)))
{
}

static void *add_event_later(void *channel)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    usleep(200000);
    start_event(*(int *)channel);
    return NULL;
}

/* The timer repeats, so a signal comes during the wait however slow the machine is. */
static void wait_among_signals(int flags)
{
    int channel = open_channel();
    make_blocking(channel);
    pthread_t helper;
    if (flags & SA_RESTART)
        MUST(pthread_create(&helper, NULL, add_event_later, &channel) == 0);
    MUST(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = flags}, NULL) == 0);
    timer_t timer;
    MUST(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1}, &timer) == 0);
    const struct timespec period = {.tv_nsec = 20000000};
    MUST(timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
    struct rdma_ucm_event_resp event;
    int error = get_event(channel, &event);
    timer_delete(timer);
    observe_error("wait", error);
    if (flags & SA_RESTART)
        pthread_join(helper, NULL);
}

SCENARIO(a_signal_ends_the_wait)
{
    wait_among_signals(0);
}

SCENARIO(a_restarting_signal_does_not)
{
    wait_among_signals(SA_RESTART);
}

static int shared_channel;
static atomic_int times_read[THREADS * EVENTS_EACH];

static void *read_events(void *unused)
{
    for (int i = 0; i < EVENTS_EACH; i++) {
        struct rdma_ucm_event_resp event;
        MUST(get_event(shared_channel, &event) == 0);
        times_read[event.uid - 1]++;
        MUST(destroy_id((struct id){shared_channel, event.id}, NULL) == 0);
    }
    return unused;
}

static void *cause_events(void *unused)
{
    static atomic_int last_name;
    for (int i = 0; i < EVENTS_EACH; i++) {
        struct id id;
        MUST(create_id(shared_channel, RDMA_PS_TCP, QP_RC, ++last_name, &id) == 0);
        MUST(resolve_address(id, address_of(NULL, 0), address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0);
    }
    return unused;
}

SCENARIO(each_event_reaches_one_of_several_threads)
{
    shared_channel = open_channel();
    make_blocking(shared_channel);
    pthread_t threads[2 * THREADS];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        MUST(pthread_create(&threads[i], NULL, i < THREADS ? read_events : cause_events, NULL) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    int once = 0;
    for (size_t i = 0; i < COUNT_OF(times_read); i++)
        once += times_read[i] == 1;
    observe("events read exactly once", "%d", once);
    observe_readable("afterwards", shared_channel);
}

static struct id contested;
static pthread_barrier_t start_line;

static void *race_to_destroy(void *wins)
{
    pthread_barrier_wait(&start_line);
    *(atomic_int *)wins += destroy_id(contested, NULL) == 0;
    return NULL;
}

static void *race_to_bind(void *wins)
{
    struct id id = make_id(shared_channel, RDMA_PS_TCP);
    pthread_barrier_wait(&start_line);
    *(atomic_int *)wins += bind_address(id, address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0;
    return NULL;
}

static void race(const char *prize, void *(*runner)(void *))
{
    atomic_int wins = 0;
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        MUST(pthread_create(&threads[i], NULL, runner, &wins) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    observe(prize, "%d", wins);
}

SCENARIO(one_thread_wins_a_race)
{
    shared_channel = open_channel();
    MUST(pthread_barrier_init(&start_line, NULL, THREADS) == 0);
    contested = add_event(shared_channel);
    race("threads that destroy the id", race_to_destroy);
    race("threads that bind the port", race_to_bind);
    add_event(shared_channel);
    observe_readable("a later event", shared_channel);
}
