/* The device files and their event descriptors under dup, fcntl, fstat, close, fork and exec. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files_kit.h"

enum { CM_DISCONNECT = 10, CM_PORT = 7998, HIGH_NUMBER = 200 };

/* A command that changes nothing: it names an id that does not exist, so ENOENT shows that it has reached the CM. */
static const struct {
    uint32_t command;
    uint16_t bytes_in, bytes_out;
    uint32_t id;
} cm_command = {CM_DISCONNECT, sizeof cm_command.id, 0, 0x7FFFFFF0};

static const char *outcome(long result)
{
    return result >= 0 ? "ok" : error_name(errno);
}

static const char *flags_of(int number)
{
    int flags = fcntl(number, F_GETFL);
    return text("access %d, nonblocking %d, close on exec %d", flags & O_ACCMODE, !!(flags & O_NONBLOCK),
                fcntl(number, F_GETFD));
}

static void examine(const char *name, int number)
{
    struct stat status;
    struct statx extended;
    char byte = 0;
    int count = 1;
    MUST(number >= 0 && fstat(number, &status) == 0);
    observe(text("%s: fstat", name), "%s", describe(&status));
    MUST(fstatat(number, "", &status, AT_EMPTY_PATH) == 0);
    observe(text("%s: fstatat", name), "%s", describe(&status));
    MUST(statx(number, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &extended) == 0);
    observe(text("%s: statx", name), "mode %o", extended.stx_mode);
    observe(text("%s: flags", name), "%s", flags_of(number));
    observe(text("%s: FIONBIO", name), "%s", outcome(ioctl(number, FIONBIO, &count)));
    observe(text("%s: FIONCLEX", name), "%s", outcome(ioctl(number, FIONCLEX)));
    observe(text("%s: flags after those", name), "%s", flags_of(number));
    observe(text("%s: FIONREAD", name), "%s", outcome(ioctl(number, FIONREAD, &count)));
    observe(text("%s: isatty", name), "%d", isatty(number));
    observe(text("%s: lseek", name), "%s", outcome(lseek(number, 0, SEEK_SET)));
    observe(text("%s: pread", name), "%s", outcome(pread(number, &byte, 1, 0)));
    observe(text("%s: pwrite", name), "%s", outcome(pwrite(number, &byte, 1, 0)));
    observe(text("%s: read", name), "%s", outcome(read(number, &status, sizeof status)));
    observe(text("%s: readv", name), "%s", outcome(readv(number, &(struct iovec){&status, sizeof status}, 1)));
    observe(text("%s: write of a byte", name), "%s", outcome(write(number, &byte, 1)));
    struct pollfd ready = {number, POLLIN | POLLOUT, 0};
    MUST(poll(&ready, 1, 0) >= 0);
    observe(text("%s: poll", name), "readable %d, writable %d", !!(ready.revents & POLLIN),
            !!(ready.revents & POLLOUT));
}

SCENARIO(each_kind)
{
    struct ibv_context *context = open_device();
    examine("uverbs0", context->cmd_fd);
    examine("asynchronous events", context->async_fd);
    examine("completion channel", ibv_create_comp_channel(context)->fd);
    examine("rdma_cm", rdma_create_event_channel()->fd);
}

SCENARIO(ways_to_open)
{
    const int flags[] = {O_RDWR, O_RDWR | O_CLOEXEC | O_NONBLOCK, O_RDONLY, O_WRONLY};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        int lowest = dup(STDOUT_FILENO);
        close(lowest);
        int verbs = open(VERBS_FILE, flags[i]), cm = open(CM_FILE, flags[i]);
        observe(text("uverbs0 with %o", flags[i]), "%s, lowest number %d", flags_of(verbs), verbs == lowest);
        observe(text("rdma_cm with %o", flags[i]), "%s", flags_of(cm));
        observe(text("a command with %o", flags[i]), "%s", outcome(write(cm, &cm_command, sizeof cm_command)));
        MUST(close(verbs) == 0 && close(cm) == 0);
    }
    int other_spelling = open("/dev//infiniband/../infiniband/rdma_cm", O_RDWR);
    observe("another spelling", "%s", outcome(write(other_spelling, &cm_command, sizeof cm_command)));
    int relative = openat(open("/dev/infiniband", O_PATH), "rdma_cm", O_RDWR);
    observe("openat", "%s", outcome(write(relative, &cm_command, sizeof cm_command)));
    observe("writev", "%s", outcome(writev(relative, &(struct iovec){(void *)&cm_command, sizeof cm_command}, 1)));
}

static int by_dup2(int number)
{
    return dup2(number, HIGH_NUMBER + number);
}

static int by_dup3(int number)
{
    return dup3(number, HIGH_NUMBER + number, O_CLOEXEC);
}

static int by_fcntl(int number)
{
    return fcntl(number, F_DUPFD_CLOEXEC, HIGH_NUMBER);
}

static void move(int *number, int (*duplicate)(int))
{
    int copy = duplicate(*number);
    MUST(copy >= 0 && close(*number) == 0);
    *number = copy;
}

static bool is_readable(int number, int millis)
{
    return poll(&(struct pollfd){number, POLLIN, 0}, 1, millis) == 1;
}

SCENARIO(a_duplicate_outlives_its_original)
{
    const struct {
        const char *name;
        int (*duplicate)(int);
    } ways[] = {{"dup", dup}, {"dup2", by_dup2}, {"dup3", by_dup3}, {"fcntl", by_fcntl}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct ibv_context *context = open_device();
        struct ibv_comp_channel *channel = ibv_create_comp_channel(context);
        struct loop loop = make_loop(context, channel);
        move(&context->cmd_fd, ways[i].duplicate);
        move(&channel->fd, ways[i].duplicate);
        observe_success(text("%s: a new CQ on the channel", ways[i].name), ibv_create_cq(context, 4, NULL, channel, 0));
        MUST(ibv_req_notify_cq(loop.cq, 0) == 0);
        write_and_wait(loop);
        struct ibv_cq *cq;
        void *unused;
        MUST(is_readable(channel->fd, PATIENCE_MILLIS));
        observe_success(text("%s: the event", ways[i].name), ibv_get_cq_event(channel, &cq, &unused) == 0);
        observe(text("%s: readable after it", ways[i].name), "%d", is_readable(channel->fd, 0));
        MUST(close(context->cmd_fd) == 0 && close(channel->fd) == 0);
    }
}

static int bind_port(struct rdma_event_channel *channel, int port)
{
    struct sockaddr_in address = {AF_INET, htons(port), {inet_addr(IPV4_ADDRESS)}, {0}};
    struct rdma_cm_id *id;
    MUST(channel && rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) == 0);
    return rdma_bind_addr(id, (struct sockaddr *)&address);
}

static void by_close(int number)
{
    MUST(close(number) == 0);
}

static void by_replacing(int number)
{
    MUST(dup2(STDOUT_FILENO, number) == number);
}

static void by_close_range(int number)
{
    MUST(close_range(number, ~0U, 0) == 0);
}

/* A bound port shows whether the file behind a descriptor still exists. */
SCENARIO(the_last_close_ends_the_file)
{
    const struct {
        const char *name;
        void (*close)(int);
    } ways[] = {{"close", by_close}, {"dup2", by_replacing}, {"close_range", by_close_range}, {"closefrom", closefrom}};
    struct rdma_event_channel *other = rdma_create_event_channel();
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct rdma_event_channel *channel = rdma_create_event_channel();
        MUST(bind_port(channel, CM_PORT - i) == 0);
        move(&channel->fd, by_fcntl);
        observe(text("%s: binding while a duplicate is open", ways[i].name), "%s",
                outcome(bind_port(other, CM_PORT - i)));
        ways[i].close(channel->fd);
        observe(text("%s: binding afterwards", ways[i].name), "%s", outcome(bind_port(other, CM_PORT - i)));
    }
}

static void use_parents_loop(const void *argument)
{
    const struct loop *loop = argument;
    struct ibv_port_attr port;
    observe_error("child: ibv_query_port", ibv_query_port(loop->context, PORT, &port));
    observe_success("child: ibv_alloc_pd", ibv_alloc_pd(loop->context));
    observe("child: a write to a duplicate", "%s",
            outcome(write(dup(loop->context->cmd_fd), &cm_command, sizeof cm_command)));
    MUST(close(loop->context->cmd_fd) == 0 && close(loop->context->async_fd) == 0);
    write_and_wait(make_loop(open_device(), NULL));
    observe("child: a context of its own", "works");
}

static void use_parents_channel(const void *argument)
{
    const struct rdma_event_channel *channel = argument;
    observe("child: a CM command", "%s", outcome(write(channel->fd, &cm_command, sizeof cm_command)));
}

static void read_parents_events(const void *argument)
{
    const struct ibv_context *context = argument;
    struct ibv_async_event event;
    MUST(fcntl(context->async_fd, F_SETFL, O_NONBLOCK) == 0);
    observe("child: reading events", "%s", outcome(read(context->async_fd, &event, sizeof event)));
}

SCENARIO(a_forked_child)
{
    struct loop loop = make_loop(open_device(), NULL);
    in_child(use_parents_loop, &loop);
    in_child(use_parents_channel, rdma_create_event_channel());
    in_child(read_parents_events, loop.context);
    write_and_wait(loop);
    observe("parent", "goes on");
}

static void post_by_list(const void *argument)
{
    observe_error("child: ibv_post_send", post_write(*(const struct loop *)argument, 99, 64));
}

static void post_by_builder(const void *argument)
{
    const struct loop *loop = argument;
    struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(loop->qp);
    ibv_wr_start(qp);
    qp->wr_id = 99;
    qp->wr_flags = IBV_SEND_SIGNALED;
    ibv_wr_rdma_write(qp, loop->region->rkey, (uintptr_t)loop->region->addr + 64);
    ibv_wr_set_sge(qp, loop->region->lkey, (uintptr_t)loop->region->addr, 8);
    observe_error("child: ibv_wr_complete", ibv_wr_complete(qp));
}

SCENARIO(a_childs_refused_post)
{
    void (*const posts[])(const void *) = {post_by_list, post_by_builder};
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        struct loop loop = make_loop(open_device(), NULL);
        struct ibv_wc first;
        in_child(posts[i], &loop);
        MUST(post_write(loop, 1, 8) == 0 && await_completion(loop.cq, &first));
        observe(text("the parent's first completion after post %zu", i), "wr_id %lu", first.wr_id);
    }
}

SCENARIO(exec)
{
    struct loop loop = make_loop(open_device(), NULL);
    const int numbers[] = {dup2(loop.context->cmd_fd, 8), dup2(open(CM_FILE, O_RDWR), 9)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        FILE *shell = popen(
            text("export LC_ALL=C; stat -c '%%F %%t:%%T' - <&%d; /bin/echo 0123456789abcdef 2>&1 >&%d | grep -v ^jrxe",
                 numbers[i], numbers[i]),
            "r");
        char said[256] = "";
        MUST(shell && fread(said, 1, sizeof said - 1, shell) > 0 && pclose(shell) >= 0);
        for (char *letter = said; *letter; letter++)
            *letter = *letter == '\n' ? '/' : *letter;
        observe(text("stat and a write on descriptor %d", numbers[i]), "%s", said);
    }
    write_and_wait(loop);
    observe("parent: a CM command", "%s", outcome(write(numbers[1], &cm_command, sizeof cm_command)));
}

SCENARIO(a_file_that_only_a_child_has_open)
{
    struct rdma_event_channel *channel = rdma_create_event_channel(), *other = rdma_create_event_channel();
    int line[2];
    char nothing;
    MUST(bind_port(channel, CM_PORT) == 0 && pipe(line) == 0);
    pid_t child = fork();
    if (child == 0)
        _exit(close(line[1]) + read(line[0], &nothing, 1));
    MUST(close(channel->fd) == 0);
    observe("binding its port", "%s", outcome(bind_port(other, CM_PORT)));
    MUST(close(line[1]) == 0 && waitpid(child, NULL, 0) == child);
}
