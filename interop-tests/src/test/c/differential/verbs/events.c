/* The descriptors of completion channels and asynchronous events, under read, poll, select and epoll. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <unistd.h>

#include "support/control_kit.h"

/* How long to watch for something that must not come. */
enum { QUIET_MILLIS = 30 };

/* The same for an event that one side raises just after a call has returned, and the other may never raise. */
enum { LATE_MILLIS = 3000 };

static struct ibv_pd *pd;
static struct ibv_comp_channel *channel;
static struct ibv_cq *send_cq;

/* A QP that sends to itself. Its receives come from an SRQ, and complete in a CQ on the channel. */
struct loop {
    struct ibv_cq *cq;
    struct ibv_srq *srq;
    struct ibv_qp *qp;
};

/* Both kinds of descriptor go through the same trials. */
struct source {
    const char *name;
    int descriptor;
    struct loop loop;
};

static void set_up(void)
{
    pd = open_domain();
    send_cq = make_cq(pd->context, 4);
    MUST(channel = ibv_create_comp_channel(pd->context));
}

static struct loop make_loop(const char *name)
{
    struct loop loop = {.srq = make_srq(pd, 4), .cq = ibv_create_cq(pd->context, 255, (void *)name, channel, 0)};
    MUST(loop.cq);
    struct ibv_qp_init_attr wanted = usual_qp(IBV_QPT_RC, send_cq, loop.cq);
    wanted.srq = loop.srq;
    MUST(loop.qp = ibv_create_qp(pd, &wanted));
    raise_qp(loop.qp, usual_attributes(pd->context, loop.qp->qp_num), IBV_QPS_RTS);
    return loop;
}

/* The receive has completed when this returns, as the SEND has been acknowledged. */
static void receive_one(struct loop loop, int flags)
{
    struct ibv_wc completion;
    MUST(post_shared_receive(loop.srq, 0) == 0);
    post_empty(loop.qp, IBV_WR_SEND, 0, flags);
    MUST(await_completion(send_cq, &completion) && completion.status == IBV_WC_SUCCESS);
    state_of(loop.qp); /* by the end of a call, the descriptor has caught up */
}

static void raise_completion_event(struct loop loop)
{
    MUST(ibv_req_notify_cq(loop.cq, 0) == 0);
    receive_one(loop, 0);
}

static void raise_limit_event(struct loop loop)
{
    MUST(ibv_modify_srq(loop.srq, &(struct ibv_srq_attr){.srq_limit = 1}, IBV_SRQ_LIMIT) == 0);
    receive_one(loop, 0);
}

static const char *take_completion_event(void)
{
    struct ibv_cq *cq;
    void *name;
    if (ibv_get_cq_event(channel, &cq, &name) != 0)
        return error_name(errno);
    ibv_ack_cq_events(cq, 1);
    return name;
}

static const char *take_async_event(void)
{
    struct ibv_async_event event;
    if (ibv_get_async_event(pd->context, &event) != 0)
        return error_name(errno);
    ibv_ack_async_event(&event);
    return async_event_name(event.event_type);
}

static void raise_event(const struct source *source)
{
    (source->descriptor == channel->fd ? raise_completion_event : raise_limit_event)(source->loop);
}

static const char *take_event(const struct source *source)
{
    return source->descriptor == channel->fd ? take_completion_event() : take_async_event();
}

static void with_each_source(void (*trial)(const struct source *))
{
    set_up();
    trial(&(struct source){"channel", channel->fd, make_loop("the CQ")});
    trial(&(struct source){"async", pd->context->async_fd, make_loop("the CQ")});
}

#define STEP(step, ...) observe(text("%s, %s", source->name, step), __VA_ARGS__)

static void try_reading(const struct source *source)
{
    char bytes[64];
    STEP("flags", "%#x %#x", fcntl(source->descriptor, F_GETFL) & O_NONBLOCK, fcntl(source->descriptor, F_GETFD));
    set_nonblocking(source->descriptor);
    STEP("empty", "%s", take_event(source));
    STEP("empty, a short buffer", "%s", error_name(read(source->descriptor, bytes, 4) < 0 ? errno : 0));
    raise_event(source);
    raise_event(source);
    STEP("a short buffer", "%s", error_name(read(source->descriptor, bytes, 4) < 0 ? errno : 0));
    STEP("a long buffer", "%zd B", read(source->descriptor, bytes, sizeof bytes));
    STEP("the second event", "%s", take_event(source));
    STEP("empty again", "%s", take_event(source));
    STEP("writing", "%s", error_name(write(source->descriptor, "12345678", 8) < 0 ? errno : 0));
}

SCENARIO(reading)
{
    with_each_source(try_reading);
}

static void observe_readiness(const struct source *source, const char *step)
{
    struct pollfd watched = {source->descriptor, POLLIN | POLLRDNORM | POLLPRI | POLLOUT | POLLRDHUP, 0};
    fd_set readable, writable;
    FD_ZERO(&readable);
    FD_SET(source->descriptor, &readable);
    writable = readable;
    MUST(poll(&watched, 1, 0) >= 0);
    MUST(select(source->descriptor + 1, &readable, &writable, NULL, &(struct timeval){0}) >= 0);
    STEP(step, "poll %#x, select %d %d", watched.revents, FD_ISSET(source->descriptor, &readable),
         FD_ISSET(source->descriptor, &writable));
}

static void try_polling(const struct source *source)
{
    observe_readiness(source, "empty");
    raise_event(source);
    raise_event(source);
    observe_readiness(source, "two events");
    take_event(source);
    observe_readiness(source, "one event");
    take_event(source);
    observe_readiness(source, "all taken");
}

SCENARIO(polling)
{
    with_each_source(try_polling);
}

static uint32_t epoll_mode;

static void observe_epoll(const struct source *source, int epoll, const char *step)
{
    struct epoll_event event = {0};
    MUST(epoll_wait(epoll, &event, 1, QUIET_MILLIS) >= 0);
    STEP(step, "%#x", event.events);
}

static void try_epoll(const struct source *source)
{
    int epoll = epoll_create1(0);
    struct epoll_event wanted = {.events = EPOLLIN | epoll_mode};
    MUST(epoll_ctl(epoll, EPOLL_CTL_ADD, source->descriptor, &wanted) == 0);
    observe_epoll(source, epoll, "empty");
    raise_event(source);
    observe_epoll(source, epoll, "an event");
    observe_epoll(source, epoll, "asked again");
    raise_event(source);
    observe_epoll(source, epoll, "a second event");
    take_event(source);
    observe_epoll(source, epoll, "one of two taken");
    STEP("modifying", "%s", error_name(epoll_ctl(epoll, EPOLL_CTL_MOD, source->descriptor, &wanted) ? errno : 0));
    observe_epoll(source, epoll, "modified");
    take_event(source);
    observe_epoll(source, epoll, "both taken");
    raise_event(source);
    observe_epoll(source, epoll, "a third event");
    take_event(source);
}

static void with_epoll(uint32_t mode)
{
    epoll_mode = mode;
    with_each_source(try_epoll);
}

SCENARIO(epoll_level)
{
    with_epoll(0);
}

SCENARIO(epoll_edge)
{
    with_epoll(EPOLLET);
}

SCENARIO(epoll_one_shot)
{
    with_epoll(EPOLLONESHOT);
}

SCENARIO(epoll_exclusive)
{
    with_epoll(EPOLLEXCLUSIVE);
}

SCENARIO(epoll_for_writing_too)
{
    with_epoll(EPOLLOUT);
}

static void ignore(int number __attribute__((unused)))
{
}

static void try_signals(const struct source *source)
{
    MUST(sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = ignore}, NULL) == 0);
    timer_t timer;
    struct timespec pause = {.tv_nsec = QUIET_MILLIS * 1000000L};
    MUST(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGVTALRM}, &timer) == 0);
    MUST(timer_settime(timer, 0, &(struct itimerspec){pause, pause}, NULL) == 0);
    STEP("an interrupted wait", "%s", take_event(source));
    MUST(timer_delete(timer) == 0);

    sigset_t io;
    sigemptyset(&io);
    sigaddset(&io, SIGIO);
    MUST(sigprocmask(SIG_BLOCK, &io, NULL) == 0);
    MUST(fcntl(source->descriptor, F_SETOWN, getpid()) == 0 && fcntl(source->descriptor, F_SETFL, O_ASYNC) == 0);
    raise_event(source);
    STEP("SIGIO", "%d", sigtimedwait(&io, NULL, &(struct timespec){.tv_sec = PATIENCE_MILLIS / 1000}) == SIGIO);
    take_event(source);
}

SCENARIO(signals)
{
    with_each_source(try_signals);
}

static void *wait_for_event(void *source)
{
    return (void *)take_event(source);
}

static void try_waiting_threads(const struct source *source)
{
    pthread_t threads[4];
    void *result;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        MUST(pthread_create(&threads[i], NULL, wait_for_event, (void *)source) == 0);
    MUST(pthread_cancel(threads[0]) == 0 && pthread_join(threads[0], &result) == 0);
    STEP("a cancelled thread", "%d", result == PTHREAD_CANCELED);
    for (size_t i = 1; i < COUNT_OF(threads); i++)
        raise_event(source);
    for (size_t i = 1; i < COUNT_OF(threads); i++) {
        MUST(pthread_join(threads[i], &result) == 0);
        STEP(text("thread %zu", i), "%s", (const char *)result);
    }
    STEP("left over", "%d", is_readable(source->descriptor, 0));
}

SCENARIO(waiting_threads)
{
    with_each_source(try_waiting_threads);
}

SCENARIO(arming)
{
    set_up();
    set_nonblocking(channel->fd);
    struct loop loop = make_loop("an event");
    receive_one(loop, IBV_SEND_SOLICITED);
    observe("not armed", "%s", take_completion_event());
    MUST(ibv_req_notify_cq(loop.cq, 1) == 0);
    observe("armed after the completion", "%s", take_completion_event());
    receive_one(loop, 0);
    observe("for solicited, an ordinary message", "%s", take_completion_event());
    receive_one(loop, IBV_SEND_SOLICITED);
    observe("for solicited, a solicited message", "%s", take_completion_event());
    for (int first = 0; first <= 1; first++) {
        MUST(ibv_req_notify_cq(loop.cq, first) == 0 && ibv_req_notify_cq(loop.cq, !first) == 0);
        receive_one(loop, 0);
        observe(text("for both, %s first", first ? "solicited" : "any"), "%s", take_completion_event());
        receive_one(loop, IBV_SEND_SOLICITED);
        observe(text("for both, %s first, the next message", first ? "solicited" : "any"), "%s",
                take_completion_event());
    }
    MUST(ibv_req_notify_cq(loop.cq, 0) == 0 && ibv_resize_cq(loop.cq, 500) == 0);
    receive_one(loop, 0);
    observe("armed before a resize", "%s", take_completion_event());
}

SCENARIO(order_of_completion_events)
{
    set_up();
    struct loop loops[] = {make_loop("A"), make_loop("B"), make_loop("C")};
    static const int order[] = {0, 0, 1, 2, 1, 1, 0};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        raise_completion_event(loops[order[i]]);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        observe(text("event %zu", i), "%s", take_completion_event());
}

static void destroy_loop(struct loop loop)
{
    MUST(ibv_destroy_qp(loop.qp) == 0 && ibv_destroy_srq(loop.srq) == 0 && ibv_destroy_cq(loop.cq) == 0);
}

static void try_withdrawing(const struct source *source)
{
    struct source other = {source->name, source->descriptor, make_loop("the other CQ")};
    set_nonblocking(source->descriptor);
    raise_event(source);
    raise_event(source);
    raise_event(&other);
    raise_event(source);
    raise_event(&other);
    STEP("first", "%s", take_event(source));
    destroy_loop(source->loop);
    STEP("after its source is destroyed", "%s", take_event(source));
    destroy_loop(other.loop);
    STEP("after both are destroyed", "readable %d", is_readable(source->descriptor, 0));
    STEP("last", "%s", take_event(source));
}

SCENARIO(withdrawing)
{
    with_each_source(try_withdrawing);
}

static void observe_async_events(const char *subject, int millis)
{
    observe(subject, "%s", is_readable(pd->context->async_fd, millis) ? take_async_event() : "none");
}

SCENARIO(events_of_transitions)
{
    set_up();
    for (int asked = 0; asked <= 1; asked++) {
        struct ibv_qp *qp = make_loop("").qp;
        struct ibv_qp_attr draining = {.qp_state = IBV_QPS_SQD, .en_sqd_async_notify = asked};
        MUST(ibv_modify_qp(qp, &draining, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY) == 0);
        await_drained(qp);
        observe_async_events(asked ? "drained" : "drained, unasked", LATE_MILLIS);
    }
    make_qp_in(pd, IBV_QPT_RC, send_cq, IBV_QPS_ERR);
    observe_async_events("to ERR", QUIET_MILLIS);
    MUST(step_qp(make_loop("").qp, (struct ibv_qp_attr){0}, IBV_QPS_ERR) == 0);
    observe_async_events("to ERR with an SRQ", LATE_MILLIS);
}

SCENARIO(events_stay_in_their_context)
{
    set_up();
    struct ibv_context *other = open_device();
    raise_limit_event(make_loop(""));
    observe("readable", "%d %d", is_readable(pd->context->async_fd, 0), is_readable(other->async_fd, QUIET_MILLIS));
}

SCENARIO(a_channel_outlives_its_context)
{
    set_up();
    set_nonblocking(channel->fd);
    raise_completion_event(make_loop("the CQ"));
    MUST(ibv_close_device(pd->context) == 0);
    observe("readable", "%d", is_readable(channel->fd, 0));
    observe("reading", "%s", take_completion_event());
}
