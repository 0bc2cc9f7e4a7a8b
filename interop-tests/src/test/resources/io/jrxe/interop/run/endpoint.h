/* What the test programs share: RC connections between a process and its forked partner. */
#include <errno.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MUST(condition)                                                                                                \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: not %s (%s)\n", __FILE__, __LINE__, #condition, strerror(errno));                  \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

enum {
    EVERY_RIGHT = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC,
    QUEUE_DEPTH = 16,
    MOST_SGES = 6,
};

struct endpoint {
    struct ibv_context *context;
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    struct ibv_pd *pd;
    struct ibv_mr *mr;
    unsigned char *memory;
};

/* What one end tells the other. */
struct card {
    union ibv_gid gid;
    uint64_t address;
    uint32_t rkey, qp_number;
};

static int partner_socket;

/* Returns as fork does. */
static inline pid_t fork_partner(void)
{
    int pair[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    fflush(stdout);
    pid_t child = fork();
    MUST(child >= 0);
    partner_socket = pair[child == 0];
    close(pair[child != 0]);
    return child;
}

/* Trades the value for the partner's. */
static inline void swap(void *value, ssize_t size)
{
    MUST(write(partner_socket, value, size) == size);
    MUST(recv(partner_socket, value, size, MSG_WAITALL) == size);
}

static inline void meet(void)
{
    char nothing = 0;
    swap(&nothing, 1);
}

static inline void await_success(pid_t child)
{
    int status;
    MUST(waitpid(child, &status, 0) == child && status == 0);
}

static inline struct ibv_context *open_context(void)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    MUST(devices && devices[0]);
    struct ibv_context *context = ibv_open_device(devices[0]);
    MUST(context);
    ibv_free_device_list(devices);
    return context;
}

static inline struct endpoint open_endpoint(size_t bytes)
{
    struct endpoint end = {.context = open_context()};
    end.memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(end.memory != MAP_FAILED);
    MUST(end.channel = ibv_create_comp_channel(end.context));
    MUST(end.cq = ibv_create_cq(end.context, 1000, NULL, end.channel, 0));
    MUST(end.pd = ibv_alloc_pd(end.context));
    MUST(end.mr = ibv_reg_mr(end.pd, end.memory, bytes, EVERY_RIGHT));
    return end;
}

static inline struct ibv_qp *try_create_qp(const struct endpoint *end)
{
    struct ibv_qp_init_attr init = {.send_cq = end->cq,
                                    .recv_cq = end->cq,
                                    .cap = {QUEUE_DEPTH, QUEUE_DEPTH, MOST_SGES, MOST_SGES, 0},
                                    .qp_type = IBV_QPT_RC,
                                    .sq_sig_all = 1};
    return ibv_create_qp(end->pd, &init);
}

/* Takes a QP to RTS. The timeout is the attribute's code. */
static inline void raise_qp(struct ibv_qp *qp, const struct card *peer, int timeout)
{
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT,
                               .port_num = 1,
                               .qp_access_flags = EVERY_RIGHT,
                               .ah_attr = {.grh = {.dgid = peer->gid, .sgid_index = 1}, .is_global = 1, .port_num = 1},
                               .path_mtu = IBV_MTU_1024,
                               .dest_qp_num = peer->qp_number,
                               .rq_psn = 0xFFFF00,
                               .sq_psn = 0xFFFF00,
                               .max_dest_rd_atomic = 3,
                               .max_rd_atomic = 3,
                               .min_rnr_timer = 12,
                               .timeout = timeout,
                               .retry_cnt = 7,
                               .rnr_retry = 7};
    MUST(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
    attr.qp_state = IBV_QPS_RTR;
    MUST(!ibv_modify_qp(qp, &attr,
                        IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN
                            | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attr.qp_state = IBV_QPS_RTS;
    MUST(!ibv_modify_qp(qp, &attr,
                        IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN
                            | IBV_QP_MAX_QP_RD_ATOMIC));
}

/* Makes a QP, and connects it to the one that the partner makes. */
static inline struct ibv_qp *connect_qp(const struct endpoint *end, struct card *peer, int timeout)
{
    struct ibv_qp *qp = try_create_qp(end);
    MUST(qp);
    *peer = (struct card){.address = (uintptr_t)end->memory, .rkey = end->mr->rkey, .qp_number = qp->qp_num};
    MUST(ibv_query_gid(end->context, 1, 1, &peer->gid) == 0);
    swap(peer, sizeof *peer);
    raise_qp(qp, peer, timeout);
    meet();
    return qp;
}

/* A WRITE or READ between the starts of the two memories. */
static inline void post(const struct endpoint *end, struct ibv_qp *qp, enum ibv_wr_opcode opcode, struct card peer,
                        uint32_t length)
{
    struct ibv_sge sge = {(uintptr_t)end->memory, length, end->mr->lkey};
    struct ibv_send_wr request = {.wr_id = 7, .sg_list = &sge, .num_sge = 1, .opcode = opcode}, *refused;
    request.wr.rdma.remote_addr = peer.address;
    request.wr.rdma.rkey = peer.rkey;
    MUST(!ibv_post_send(qp, &request, &refused));
}

static inline struct ibv_wc await_completion(const struct endpoint *end)
{
    struct ibv_wc completion;
    while (ibv_poll_cq(end->cq, 1, &completion) == 0) {
        MUST(!ibv_req_notify_cq(end->cq, 0));
        if (ibv_poll_cq(end->cq, 1, &completion) != 0)
            break;
        struct ibv_cq *raised;
        void *unused;
        MUST(!ibv_get_cq_event(end->channel, &raised, &unused));
        ibv_ack_cq_events(raised, 1);
    }
    return completion;
}

static inline const char *await_status(const struct endpoint *end)
{
    return ibv_wc_status_str(await_completion(end).status);
}
