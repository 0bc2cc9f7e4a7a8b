#include "verbs_kit.h"

#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAUSE_MICROS = 100 };

struct ibv_context *open_device(void)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    MUST(devices && devices[0]);
    struct ibv_context *context = ibv_open_device(devices[0]);
    MUST(context);
    ibv_free_device_list(devices);
    return context;
}

struct ibv_pd *open_domain(void)
{
    struct ibv_pd *pd = ibv_alloc_pd(open_device());
    MUST(pd);
    return pd;
}

struct ibv_cq *make_cq(struct ibv_context *context, int entries)
{
    struct ibv_cq *cq = ibv_create_cq(context, entries, NULL, NULL, 0);
    MUST(cq);
    return cq;
}

struct ibv_mr *make_region(struct ibv_pd *pd, size_t bytes, int access)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(memory != MAP_FAILED);
    struct ibv_mr *region = ibv_reg_mr(pd, memory, bytes, access);
    MUST(region);
    return region;
}

struct ibv_qp_init_attr usual_qp(enum ibv_qp_type type, struct ibv_cq *send_cq, struct ibv_cq *recv_cq)
{
    return (struct ibv_qp_init_attr){
        .qp_type = type,
        .send_cq = send_cq,
        .recv_cq = recv_cq,
        .cap = {.max_send_wr = 16, .max_recv_wr = 16, .max_send_sge = 4, .max_recv_sge = 4, .max_inline_data = 64},
    };
}

struct ibv_qp *make_qp(struct ibv_pd *pd, enum ibv_qp_type type, struct ibv_cq *cq)
{
    struct ibv_qp_init_attr wanted = usual_qp(type, cq, cq);
    struct ibv_qp *qp = ibv_create_qp(pd, &wanted);
    MUST(qp);
    return qp;
}

struct ibv_ah_attr path_to_self(struct ibv_context *context, int gid_index)
{
    struct ibv_ah_attr path = {.is_global = 1, .port_num = PORT, .grh = {.sgid_index = gid_index, .hop_limit = 64}};
    MUST(ibv_query_gid(context, PORT, gid_index, &path.grh.dgid) == 0);
    return path;
}

struct ibv_qp_attr usual_attributes(struct ibv_context *context, uint32_t peer_qp_number)
{
    return (struct ibv_qp_attr){
        .port_num = PORT,
        .qkey = QKEY,
        .qp_access_flags = REMOTE_ACCESS,
        .ah_attr = path_to_self(context, IPV4_GID),
        .path_mtu = IBV_MTU_1024,
        .dest_qp_num = peer_qp_number,
        .rq_psn = FIRST_PSN,
        .sq_psn = FIRST_PSN,
        .max_rd_atomic = 4,
        .max_dest_rd_atomic = 4,
        .min_rnr_timer = 12,
        .timeout = 18,
        .retry_cnt = 7,
        .rnr_retry = 7,
    };
}

int required_mask(enum ibv_qp_type type, enum ibv_qp_state next)
{
    int mask = IBV_QP_STATE;
    if (next == IBV_QPS_INIT)
        mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | (type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
    if (next == IBV_QPS_RTR && type != IBV_QPT_UD)
        mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    if (next == IBV_QPS_RTR && type == IBV_QPT_RC)
        mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    if (next == IBV_QPS_RTS)
        mask |= IBV_QP_SQ_PSN;
    if (next == IBV_QPS_RTS && type == IBV_QPT_RC)
        mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    return mask;
}

int step_qp(struct ibv_qp *qp, struct ibv_qp_attr attributes, enum ibv_qp_state next)
{
    attributes.qp_state = next;
    return ibv_modify_qp(qp, &attributes, required_mask(qp->qp_type, next));
}

void raise_qp(struct ibv_qp *qp, struct ibv_qp_attr attributes, enum ibv_qp_state goal)
{
    for (enum ibv_qp_state next = IBV_QPS_INIT; next <= goal && next <= IBV_QPS_RTS; next++)
        MUST(step_qp(qp, attributes, next) == 0);
    if (goal > IBV_QPS_RTS)
        MUST(step_qp(qp, attributes, goal) == 0);
}

void connect_qps(struct ibv_qp *one, struct ibv_qp *other)
{
    raise_qp(one, usual_attributes(one->context, other->qp_num), IBV_QPS_RTS);
    raise_qp(other, usual_attributes(other->context, one->qp_num), IBV_QPS_RTS);
}

enum ibv_qp_state state_of(struct ibv_qp *qp)
{
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr created;
    MUST(ibv_query_qp(qp, &attributes, IBV_QP_STATE, &created) == 0);
    return attributes.qp_state;
}

bool await_completion(struct ibv_cq *cq, struct ibv_wc *completion)
{
    for (long deadline = now_millis() + PATIENCE_MILLIS; now_millis() < deadline; usleep(PAUSE_MICROS)) {
        int found = ibv_poll_cq(cq, 1, completion);
        MUST(found >= 0);
        if (found > 0)
            return true;
    }
    return false;
}

bool await_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
    struct pollfd events = {.fd = context->async_fd, .events = POLLIN};
    if (poll(&events, 1, PATIENCE_MILLIS) != 1)
        return false;
    MUST(ibv_get_async_event(context, event) == 0);
    ibv_ack_async_event(event);
    return true;
}

bool await_state(struct ibv_qp *qp, enum ibv_qp_state state)
{
    for (long deadline = now_millis() + PATIENCE_MILLIS; now_millis() < deadline; usleep(PAUSE_MICROS)) {
        if (state_of(qp) == state)
            return true;
    }
    return false;
}

#define NAMED(prefix, name) [prefix##name] = #name

static const char *name_in(const char *const *names, size_t count, unsigned value)
{
    return value < count && names[value] ? names[value] : text("unknown (%u)", value);
}

const char *status_name(enum ibv_wc_status status)
{
    static const char *const names[] = {
        NAMED(IBV_WC_, SUCCESS),         NAMED(IBV_WC_, LOC_LEN_ERR),       NAMED(IBV_WC_, LOC_QP_OP_ERR),
        NAMED(IBV_WC_, LOC_EEC_OP_ERR),  NAMED(IBV_WC_, LOC_PROT_ERR),      NAMED(IBV_WC_, WR_FLUSH_ERR),
        NAMED(IBV_WC_, MW_BIND_ERR),     NAMED(IBV_WC_, BAD_RESP_ERR),      NAMED(IBV_WC_, LOC_ACCESS_ERR),
        NAMED(IBV_WC_, REM_INV_REQ_ERR), NAMED(IBV_WC_, REM_ACCESS_ERR),    NAMED(IBV_WC_, REM_OP_ERR),
        NAMED(IBV_WC_, RETRY_EXC_ERR),   NAMED(IBV_WC_, RNR_RETRY_EXC_ERR), NAMED(IBV_WC_, REM_ABORT_ERR),
        NAMED(IBV_WC_, FATAL_ERR),       NAMED(IBV_WC_, RESP_TIMEOUT_ERR),  NAMED(IBV_WC_, GENERAL_ERR),
    };
    return name_in(names, COUNT_OF(names), status);
}

const char *completion_opcode_name(enum ibv_wc_opcode opcode)
{
    static const char *const names[] = {
        NAMED(IBV_WC_, SEND),      NAMED(IBV_WC_, RDMA_WRITE), NAMED(IBV_WC_, RDMA_READ),
        NAMED(IBV_WC_, COMP_SWAP), NAMED(IBV_WC_, FETCH_ADD),  NAMED(IBV_WC_, BIND_MW),
        NAMED(IBV_WC_, LOCAL_INV), NAMED(IBV_WC_, RECV),       NAMED(IBV_WC_, RECV_RDMA_WITH_IMM),
    };
    return name_in(names, COUNT_OF(names), opcode);
}

const char *request_opcode_name(enum ibv_wr_opcode opcode)
{
    static const char *const names[] = {
        NAMED(IBV_WR_, RDMA_WRITE),
        NAMED(IBV_WR_, RDMA_WRITE_WITH_IMM),
        NAMED(IBV_WR_, SEND),
        NAMED(IBV_WR_, SEND_WITH_IMM),
        NAMED(IBV_WR_, RDMA_READ),
        NAMED(IBV_WR_, ATOMIC_CMP_AND_SWP),
        NAMED(IBV_WR_, ATOMIC_FETCH_AND_ADD),
        NAMED(IBV_WR_, LOCAL_INV),
        NAMED(IBV_WR_, BIND_MW),
        NAMED(IBV_WR_, SEND_WITH_INV),
        NAMED(IBV_WR_, TSO),
    };
    return name_in(names, COUNT_OF(names), opcode);
}

const char *async_event_name(enum ibv_event_type event)
{
    static const char *const names[] = {
        NAMED(IBV_EVENT_, CQ_ERR),
        NAMED(IBV_EVENT_, QP_FATAL),
        NAMED(IBV_EVENT_, QP_REQ_ERR),
        NAMED(IBV_EVENT_, QP_ACCESS_ERR),
        NAMED(IBV_EVENT_, COMM_EST),
        NAMED(IBV_EVENT_, SQ_DRAINED),
        NAMED(IBV_EVENT_, PATH_MIG),
        NAMED(IBV_EVENT_, PATH_MIG_ERR),
        NAMED(IBV_EVENT_, DEVICE_FATAL),
        NAMED(IBV_EVENT_, PORT_ACTIVE),
        NAMED(IBV_EVENT_, PORT_ERR),
        NAMED(IBV_EVENT_, SRQ_ERR),
        NAMED(IBV_EVENT_, SRQ_LIMIT_REACHED),
        NAMED(IBV_EVENT_, QP_LAST_WQE_REACHED),
        NAMED(IBV_EVENT_, GID_CHANGE),
    };
    return name_in(names, COUNT_OF(names), event);
}

const char *state_name(enum ibv_qp_state state)
{
    static const char *const names[] = {
        NAMED(IBV_QPS_, RESET), NAMED(IBV_QPS_, INIT), NAMED(IBV_QPS_, RTR), NAMED(IBV_QPS_, RTS),
        NAMED(IBV_QPS_, SQD),   NAMED(IBV_QPS_, SQE),  NAMED(IBV_QPS_, ERR),
    };
    return name_in(names, COUNT_OF(names), state);
}

const char *qp_type_name(enum ibv_qp_type type)
{
    static const char *const names[] = {
        NAMED(IBV_QPT_, RC),         NAMED(IBV_QPT_, UC),       NAMED(IBV_QPT_, UD),
        NAMED(IBV_QPT_, RAW_PACKET), NAMED(IBV_QPT_, XRC_SEND), NAMED(IBV_QPT_, XRC_RECV),
    };
    return name_in(names, COUNT_OF(names), type);
}
