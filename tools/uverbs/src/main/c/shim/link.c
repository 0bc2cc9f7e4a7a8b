#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "descriptors.h"
#include "shim.h"

enum { MOST_BYTES = 4096 };

/* Out of the way of shells and servers, which reuse low numbers without asking. */
enum { LOWEST_LINK_NUMBER = 768 };

enum { STATUS_WITHOUT_DEVICE = 125 };

struct request {
    uint32_t length; /* of what follows this field */
    uint32_t kind;
    int32_t descriptor;
    struct xrc_note note;
    char body[MOST_BYTES];
};

struct reply {
    uint32_t length; /* of the effects */
    int32_t result;
    char effects[MOST_BYTES];
};

struct effect {
    enum { STORE, OPEN_EVENTS, DRAIN } kind;
    uint32_t size; /* of the data that follows */
    uint64_t address;
};

__thread struct xrc_note xrc_note;
unsigned link_generation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Held while waiting for the lock, so that a thread that makes call after call cannot keep another from its event. */
static pthread_mutex_t next_in_line = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int link_number = -1;
static _Atomic ino_t link_inode;
static bool watched;
static pid_t own_pid;
static uint64_t run_id;

/* These two are used under the lock, and would crowd a small stack. */
static struct request request;
static struct reply reply;

static void close_quietly(int number)
{
    int saved = errno;
    syscall(SYS_close, number);
    errno = saved;
}

static void after_fork(void)
{
    /* The daemon must see the parent's end, whatever the child does. */
    if (link_owns(link_number))
        close_quietly(link_number);
    link_number = -1;
    link_generation++;
    watched = false;
    own_pid = getpid();
    lock = next_in_line = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* The run is noted now, as servers overwrite their environment to set their title. */
__attribute__((constructor)) static void start(void)
{
    const char *run = getenv("JRXE_RUN");
    run_id = run ? strtoull(run, NULL, 10) : 0;
    own_pid = getpid();
    pthread_atfork(NULL, NULL, after_fork);

    /* JDK 17 starts a program with SIGQUIT blocked. */
    const char *jvm = getenv("JRXE_PID");
    if (jvm && atoi(jvm) == getppid()) {
        sigset_t quit;
        sigemptyset(&quit);
        sigaddset(&quit, SIGQUIT);
        pthread_sigmask(SIG_UNBLOCK, &quit, NULL);
    }
}

bool link_owns(int descriptor)
{
    return descriptor >= 0 && descriptor == link_number && inode_of(descriptor) == link_inode;
}

bool link_is_own_process(void)
{
    return getpid() == own_pid;
}

/* A program that spins on its completion queue would never notice that the daemon has gone. */
static void *watch_daemon(void *unused)
{
    struct pollfd link = {.fd = link_number, .events = POLLRDHUP};
    while (poll(&link, 1, -1) < 0)
        ;
    if (link_owns(link.fd)) {
        dprintf(STDERR_FILENO, "jrxe run: the device's process has gone, so %s[%d] is ended too\n",
                program_invocation_short_name, getpid());
        _exit(STATUS_WITHOUT_DEVICE);
    }
    return unused;
}

static void start_watching(void)
{
    sigset_t all, earlier;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    watched = pthread_create(&thread, NULL, watch_daemon, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    if (watched)
        pthread_detach(thread);
}

static int dial(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncat(address.sun_path, run_directory(), sizeof address.sun_path - sizeof "/socket");
    strcat(address.sun_path, "/socket");
    int number = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    while (number >= 0 && connect(number, (struct sockaddr *)&address, sizeof address) < 0) {
        if (errno != EINTR) {
            close_quietly(number);
            return -1;
        }
    }
    return number;
}

static bool send_request(int number, enum request_kind kind, int descriptor, const void *body, size_t size)
{
    size_t total = offsetof(struct request, body) + size;
    request.length = total - sizeof request.length;
    request.kind = kind;
    request.descriptor = descriptor;
    request.note = xrc_note;
    if (size > 0)
        memcpy(request.body, body, size);
    for (size_t done = 0; done < total;) {
        ssize_t count = send(number, (char *)&request + done, total - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? count : 0;
    }
    return true;
}

static bool receive_reply(void)
{
    size_t header = offsetof(struct reply, effects);
    for (size_t done = 0; done < header || done < header + reply.length;) {
        ssize_t count = recv(link_number, (char *)&reply + done, sizeof reply - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? count : 0;
    }
    return true;
}

static int open_events(const char *ticket, size_t size, void *address)
{
    int number = dial();
    if (number < 0)
        return -errno;
    char token;
    ssize_t count = 0;
    if (send_request(number, ATTACH_EVENTS, number, ticket, size)) {
        while ((count = recv(number, &token, 1, 0)) < 0 && errno == EINTR)
            ;
    }
    if (count != 1 || !descriptor_add(number, EVENTS)) {
        close_quietly(number);
        return -EIO;
    }
    memcpy(address, &number, sizeof number);
    return 0;
}

static int carry_out_reply(void)
{
    int result = reply.result;
    struct effect effect;
    for (const char *at = reply.effects; at < reply.effects + reply.length; at += effect.size) {
        memcpy(&effect, at, sizeof effect);
        at += sizeof effect;
        char token;
        if (effect.kind == STORE && effect.size > 0)
            memcpy((void *)effect.address, at, effect.size);
        else if (effect.kind == OPEN_EVENTS)
            result = open_events(at, effect.size, (void *)effect.address);
        else if (effect.kind == DRAIN && descriptor_find(effect.address))
            recv(effect.address, &token, 1, MSG_DONTWAIT);
    }
    return result;
}

static bool connect_link(void)
{
    int number = dial();
    if (number < 0) {
        dprintf(STDERR_FILENO, "jrxe run: %s[%d] cannot reach the device in %s (%m): its run has ended, or is another user's\n",
                program_invocation_short_name, getpid(), run_directory());
        return false;
    }
    int higher = fcntl(number, F_DUPFD_CLOEXEC, LOWEST_LINK_NUMBER);
    if (higher >= 0) {
        close_quietly(number);
        number = higher;
    }
    link_inode = inode_of(number);
    link_number = number;
    watched = false;

    /* Under Yama only an ancestor may reach this process's memory, which a shared daemon is not. */
    struct ucred daemon;
    socklen_t size = sizeof daemon;
    if (getsockopt(number, SOL_SOCKET, SO_PEERCRED, &daemon, &size) == 0)
        prctl(PR_SET_PTRACER, daemon.pid, 0, 0, 0);

    uint64_t hello[] = {run_id, sysconf(_SC_PAGESIZE)};
    return send_request(number, HELLO, -1, hello, sizeof hello) && receive_reply();
}

static int call_locked(enum request_kind kind, int descriptor, const void *body, size_t size)
{
    bool opens = kind == OPEN_VERBS || kind == OPEN_CM;
    if (!link_owns(link_number) && !((opens || kind == REFRESH_SYSFS) && connect_link()))
        return opens ? -ENODEV : -EIO;
    if (opens && !watched)
        start_watching();
    if (!send_request(link_number, kind, descriptor, body, size))
        return -EIO;
    if (kind == DOORBELL)
        return 0;
    return receive_reply() ? carry_out_reply() : -EIO;
}

int link_call(enum request_kind kind, int descriptor, const void *body, size_t size)
{
    if (size > MOST_BYTES) {
        errno = EINVAL;
        return -1;
    }
    /* A thread that was cancelled half-way would leave the lock taken, and its reply for another to read. */
    int saved = errno, cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_mutex_lock(&next_in_line);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&next_in_line);
    int result = call_locked(kind, descriptor, body, size);
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancellation, NULL);
    errno = result < 0 ? -result : saved;
    return result < 0 ? -1 : result;
}
