#include "files_kit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

struct loop make_loop(struct ibv_context *context, struct ibv_comp_channel *channel)
{
    struct ibv_pd *pd = ibv_alloc_pd(context);
    struct ibv_cq *cq = ibv_create_cq(context, 64, NULL, channel, 0);
    MUST(pd && cq);
    struct ibv_qp_init_attr_ex init = {.send_cq = cq,
                                       .recv_cq = cq,
                                       .cap = usual_qp(IBV_QPT_RC, cq, cq).cap,
                                       .qp_type = IBV_QPT_RC,
                                       .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
                                       .pd = pd,
                                       .send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE};
    struct loop loop = {context, cq, ibv_create_qp_ex(context, &init), make_qp(pd, IBV_QPT_RC, cq),
                        make_region(pd, 4096, FULL_ACCESS)};
    MUST(loop.qp);
    connect_qps(loop.qp, loop.peer);
    return loop;
}

int post_write(struct loop loop, uint64_t id, size_t offset)
{
    struct ibv_sge source = {(uintptr_t)loop.region->addr, 8, loop.region->lkey};
    struct ibv_send_wr *refused, request = {.wr_id = id,
                                            .sg_list = &source,
                                            .num_sge = 1,
                                            .opcode = IBV_WR_RDMA_WRITE,
                                            .send_flags = IBV_SEND_SIGNALED,
                                            .wr.rdma = {source.addr + offset, loop.region->rkey}};
    return ibv_post_send(loop.qp, &request, &refused);
}

void write_and_wait(struct loop loop)
{
    struct ibv_wc completion;
    MUST(post_write(loop, 0, 8) == 0);
    MUST(await_completion(loop.cq, &completion) && completion.status == IBV_WC_SUCCESS);
}

const char *rest_of(int descriptor)
{
    char content[512];
    ssize_t length = read(descriptor, content, sizeof content);
    for (ssize_t i = 0; i < length; i++)
        content[i] = content[i] == '\n' ? '/' : content[i];
    return length < 0 ? error_name(errno) : text("[%.*s]", (int)length, content);
}

const char *content_of(const char *path)
{
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return text("open gives %s", error_name(errno));
    const char *content = rest_of(descriptor);
    close(descriptor);
    return content;
}

const char *describe(const struct stat *status)
{
    int mode = status->st_mode & 07777;
    switch (status->st_mode & S_IFMT) {
    case S_IFREG:
        return text("file %o size %ld owner %u", mode, status->st_size, status->st_uid);
    case S_IFCHR:
        return text("character device %o %u:%u", mode, major(status->st_rdev), minor(status->st_rdev));
    case S_IFDIR:
        return text("folder %o", mode);
    case S_IFLNK:
        return "link";
    default:
        return text("type %o mode %o", status->st_mode & S_IFMT, mode);
    }
}

void in_child(void (*body)(const void *argument), const void *argument)
{
    pid_t child = fork();
    MUST(child >= 0);
    if (child == 0) {
        body(argument);
        _exit(0);
    }
    int status;
    MUST(waitpid(child, &status, 0) == child && status == 0);
}
