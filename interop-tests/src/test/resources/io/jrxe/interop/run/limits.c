/* limits NAME: uses as much as the device advertises of one limit, and prints "reached" and what asking for more gives.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : fail(#condition))

static struct ibv_context *context;
static struct ibv_device_attr device;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_ah_attr path = {.is_global = 1, .port_num = 1, .grh.sgid_index = 1};
static char memory[4096];

static void fail(const char *condition)
{
    fprintf(stderr, "not %s: %s\n", condition, strerror(errno));
    exit(1);
}

static struct ibv_qp *create_qp(enum ibv_qp_type type, struct ibv_srq *srq, int depth, int sges)
{
    struct ibv_qp_init_attr wanted = {.qp_type = type, .send_cq = cq, .recv_cq = cq, .srq = srq, .sq_sig_all = 1};
    wanted.cap = (struct ibv_qp_cap){depth, depth, sges, sges, 0};
    return ibv_create_qp(pd, &wanted);
}

/* To itself, with the deepest READ queues. */
static struct ibv_qp *connect_qp(struct ibv_qp *qp)
{
    MUST(qp);
    struct ibv_qp_attr to = {.port_num = 1, .ah_attr = path, .path_mtu = IBV_MTU_4096, .dest_qp_num = qp->qp_num};
    to.qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE;
    to.max_rd_atomic = device.max_qp_init_rd_atom;
    to.max_dest_rd_atomic = device.max_qp_rd_atom;
    static const int masks[] = {
        IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
        IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
            IBV_QP_MIN_RNR_TIMER,
        IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
    };
    for (to.qp_state = IBV_QPS_INIT; to.qp_state <= IBV_QPS_RTS; to.qp_state++)
        MUST(ibv_modify_qp(qp, &to, IBV_QP_STATE | masks[to.qp_state - IBV_QPS_INIT]) == 0);
    return qp;
}

static void *new_pd(void)
{
    return ibv_alloc_pd(context);
}

static void *new_mr(void)
{
    return ibv_reg_mr(pd, memory, sizeof memory, 0);
}

static void *new_mw(void)
{
    return ibv_alloc_mw(pd, IBV_MW_TYPE_2);
}

static void *new_ah(void)
{
    return ibv_create_ah(pd, &path);
}

static void *new_cq(void)
{
    return ibv_create_cq(context, 1, NULL, NULL, 0);
}

static void *new_srq(void)
{
    return ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {1, 1, 0}});
}

/* The first ones take up max_res_rd_atom. */
static void *new_qp(void)
{
    static int made;
    struct ibv_qp *qp = create_qp(IBV_QPT_RC, NULL, 1, 1);
    return made++ < device.max_res_rd_atom / device.max_qp_rd_atom ? connect_qp(qp) : qp;
}

static int make_all(void *(*make)(void), int count)
{
    for (int i = 0; i < count; i++)
        MUST(make());
    return make() ? 0 : errno;
}

static int attach(struct ibv_qp *qp, int group)
{
    union ibv_gid gid = {.raw = {0xFF, 0x0E, [13] = 1, [14] = group >> 8, [15] = group}};
    MUST(qp);
    return errno = ibv_attach_mcast(qp, &gid, 0);
}

static int fill_groups(int groups, int members)
{
    struct ibv_qp *qp = NULL;
    for (int i = 0; i < members; i++) {
        qp = create_qp(IBV_QPT_UD, NULL, 1, 1);
        for (int group = 0; group < groups; group++)
            MUST(attach(qp, group) == 0);
    }
    return groups == 1 ? attach(create_qp(IBV_QPT_UD, NULL, 1, 1), 0) : attach(qp, groups);
}

static void await_successes(int count)
{
    for (struct ibv_wc completion; count > 0; count--) {
        while (ibv_poll_cq(cq, 1, &completion) == 0)
            usleep(100);
        MUST(completion.status == IBV_WC_SUCCESS);
    }
}

/* Fills a receive queue and a send queue with requests of the most SGEs, and lets them all complete. */
static int fill_queues(bool shared)
{
    int depth = shared ? device.max_srq_wr : device.max_qp_wr, sges = shared ? device.max_srq_sge : device.max_sge;
    struct ibv_srq *srq = shared ? ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {depth, sges, 0}}) : NULL;
    struct ibv_mr *mr = ibv_reg_mr(pd, memory, sizeof memory, IBV_ACCESS_LOCAL_WRITE);
    struct ibv_sge *list = calloc(sges, sizeof *list);
    MUST(mr && list && (srq || !shared) && ibv_resize_cq(cq, 2 * depth) == 0);
    for (int i = 0; i < sges; i++)
        list[i] = (struct ibv_sge){(uintptr_t)memory + i, 1, mr->lkey};
    struct ibv_qp *qp = connect_qp(create_qp(IBV_QPT_RC, srq, depth, sges));
    struct ibv_recv_wr receive = {.sg_list = list, .num_sge = sges}, *refused_receive;
    struct ibv_send_wr *sends = calloc(depth, sizeof *sends), *refused_send;
    MUST(sends);
    for (int i = 0; i < depth; i++) {
        MUST((srq ? ibv_post_srq_recv(srq, &receive, &refused_receive)
                  : ibv_post_recv(qp, &receive, &refused_receive)) == 0);
        sends[i] = (struct ibv_send_wr){.sg_list = list, .num_sge = sges, .opcode = IBV_WR_SEND};
        sends[i].next = i + 1 < depth ? &sends[i + 1] : NULL;
    }
    MUST(ibv_post_send(qp, sends, &refused_send) == 0);
    await_successes(2 * depth);
    free(sends);
    free(list);
    if (shared)
        return ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {depth + 1, 1, 0}}) ? 0 : errno;
    return create_qp(IBV_QPT_RC, NULL, depth + 1, 1) ? 0 : errno;
}

/* A move to ERR has flushed the receives when it returns. */
static int fill_cq(void)
{
    MUST(cq = ibv_create_cq(context, device.max_cqe, NULL, NULL, 0));
    struct ibv_recv_wr receive = {0}, *refused;
    struct ibv_wc completion;
    for (int left = device.max_cqe; left > 0;) {
        struct ibv_qp *qp = connect_qp(create_qp(IBV_QPT_RC, NULL, device.max_qp_wr, 0));
        for (int i = 0; i < device.max_qp_wr && left > 0; i++, left--)
            MUST(ibv_post_recv(qp, &receive, &refused) == 0);
        MUST(ibv_modify_qp(qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE) == 0);
        MUST(ibv_destroy_qp(qp) == 0);
    }
    for (int i = 0; i < device.max_cqe; i++)
        MUST(ibv_poll_cq(cq, 1, &completion) == 1);
    return ibv_create_cq(context, device.max_cqe + 1, NULL, NULL, 0) ? 0 : errno;
}

static int register_largest(void)
{
    size_t size = device.max_mr_size;
    char *sparse = mmap(NULL, size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    MUST(sparse != MAP_FAILED && ibv_reg_mr(pd, sparse, size, 0));
    return ibv_reg_mr(pd, sparse, size + 1, 0) ? 0 : errno;
}

/* The region is one small file, mapped over and over. */
static int send_longest(void)
{
    enum { PIECE = 1 << 20 };
    struct ibv_port_attr port;
    MUST(ibv_query_port(context, 1, &port) == 0);
    size_t size = port.max_msg_sz;
    int file = memfd_create("piece", 0);
    char *all = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    MUST(all != MAP_FAILED && ftruncate(file, PIECE) == 0);
    for (size_t at = 0; at < size; at += PIECE)
        MUST(mmap(all + at, PIECE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED);
    struct ibv_mr *mr = ibv_reg_mr(pd, all, size, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
    MUST(mr);
    struct ibv_sge whole = {(uintptr_t)all, size, mr->lkey};
    struct ibv_send_wr write = {.sg_list = &whole, .num_sge = 1, .opcode = IBV_WR_RDMA_WRITE}, *refused;
    write.wr.rdma.remote_addr = (uintptr_t)all;
    write.wr.rdma.rkey = mr->rkey;
    MUST(ibv_post_send(connect_qp(create_qp(IBV_QPT_RC, NULL, 1, 1)), &write, &refused) == 0);
    await_successes(1);
    return 0;
}

static int reach(const char *limit)
{
#define LIMIT(name, action)                                                                                            \
    if (strcmp(limit, #name) == 0)                                                                                     \
    return action
    LIMIT(max_pd, make_all(new_pd, device.max_pd - 1));
    LIMIT(max_mr, make_all(new_mr, device.max_mr));
    LIMIT(max_mw, make_all(new_mw, device.max_mw));
    LIMIT(max_ah, make_all(new_ah, device.max_ah));
    LIMIT(max_cq, make_all(new_cq, device.max_cq - 1));
    LIMIT(max_srq, make_all(new_srq, device.max_srq));
    LIMIT(max_qp, make_all(new_qp, device.max_qp));
    LIMIT(max_mcast_grp, fill_groups(device.max_mcast_grp, 1));
    LIMIT(max_mcast_qp_attach, fill_groups(1, device.max_mcast_qp_attach));
    LIMIT(max_total_mcast_qp_attach,
          fill_groups(device.max_mcast_grp, device.max_total_mcast_qp_attach / device.max_mcast_grp));
    LIMIT(max_qp_wr, fill_queues(false));
    LIMIT(max_srq_wr, fill_queues(true));
    LIMIT(max_cqe, fill_cq());
    LIMIT(max_mr_size, register_largest());
    LIMIT(max_msg_sz, send_longest());
    fail("a limit");
    return 0;
}

int main(int count, char **words)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    MUST(count == 2 && devices && devices[0] && (context = ibv_open_device(devices[0])));
    MUST(ibv_query_device(context, &device) == 0 && ibv_query_gid(context, 1, 1, &path.grh.dgid) == 0);
    MUST((pd = new_pd()) && (cq = new_cq()));
    int beyond = reach(words[1]);
    printf("%s reached%s%s\n", words[1], beyond ? ", then " : "", beyond ? strerrorname_np(beyond) : "");
    return 0;
}
