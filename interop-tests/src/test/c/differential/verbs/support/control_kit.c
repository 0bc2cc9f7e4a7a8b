#include "control_kit.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

const struct mask_bit mask_bits[MASK_BITS] = {
    {IBV_QP_CUR_STATE, "CUR_STATE"},
    {IBV_QP_EN_SQD_ASYNC_NOTIFY, "EN_SQD_ASYNC_NOTIFY"},
    {IBV_QP_ACCESS_FLAGS, "ACCESS_FLAGS"},
    {IBV_QP_PKEY_INDEX, "PKEY_INDEX"},
    {IBV_QP_PORT, "PORT"},
    {IBV_QP_QKEY, "QKEY"},
    {IBV_QP_AV, "AV"},
    {IBV_QP_PATH_MTU, "PATH_MTU"},
    {IBV_QP_TIMEOUT, "TIMEOUT"},
    {IBV_QP_RETRY_CNT, "RETRY_CNT"},
    {IBV_QP_RNR_RETRY, "RNR_RETRY"},
    {IBV_QP_RQ_PSN, "RQ_PSN"},
    {IBV_QP_MAX_QP_RD_ATOMIC, "MAX_QP_RD_ATOMIC"},
    {IBV_QP_ALT_PATH, "ALT_PATH"},
    {IBV_QP_MIN_RNR_TIMER, "MIN_RNR_TIMER"},
    {IBV_QP_SQ_PSN, "SQ_PSN"},
    {IBV_QP_MAX_DEST_RD_ATOMIC, "MAX_DEST_RD_ATOMIC"},
    {IBV_QP_PATH_MIG_STATE, "PATH_MIG_STATE"},
    {IBV_QP_CAP, "CAP"},
    {IBV_QP_DEST_QPN, "DEST_QPN"},
};

int error_of(const void *object)
{
    return object ? 0 : errno;
}

union ibv_gid parse_gid(const char *address)
{
    union ibv_gid gid;
    MUST(inet_pton(AF_INET6, address, gid.raw) == 1);
    return gid;
}

const char *gid_text(union ibv_gid gid)
{
    char address[INET6_ADDRSTRLEN];
    return text("%s", inet_ntop(AF_INET6, gid.raw, address, sizeof address));
}

struct ibv_device_attr limits_of(struct ibv_context *context)
{
    struct ibv_device_attr limits;
    MUST(ibv_query_device(context, &limits) == 0);
    return limits;
}

struct ibv_qp_attr attributes_of(struct ibv_qp *qp)
{
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr created;
    MUST(ibv_query_qp(qp, &attributes, (IBV_QP_DEST_QPN << 1) - 1, &created) == 0);
    return attributes;
}

struct ibv_srq *make_srq(struct ibv_pd *pd, int receives)
{
    struct ibv_srq_init_attr wanted = {.attr = {.max_wr = receives, .max_sge = 1}};
    struct ibv_srq *srq = ibv_create_srq(pd, &wanted);
    MUST(srq);
    return srq;
}

void await_drained(struct ibv_qp *qp)
{
    for (long deadline = now_millis() + PATIENCE_MILLIS; attributes_of(qp).sq_draining; usleep(100))
        MUST(now_millis() < deadline);
}

struct ibv_qp *make_qp_in(struct ibv_pd *pd, enum ibv_qp_type type, struct ibv_cq *cq, enum ibv_qp_state state)
{
    struct ibv_qp *qp = make_qp(pd, type, cq);
    raise_qp(qp, usual_attributes(pd->context, qp->qp_num), state);
    if (state == IBV_QPS_SQD)
        await_drained(qp);
    return qp;
}

void post_empty(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint64_t id, int flags)
{
    struct ibv_send_wr request = {.wr_id = id, .opcode = opcode, .send_flags = IBV_SEND_SIGNALED | flags}, *refused;
    MUST(ibv_post_send(qp, &request, &refused) == 0);
}

int post_shared_receive(struct ibv_srq *srq, uint64_t id)
{
    struct ibv_recv_wr request = {.wr_id = id}, *refused;
    return ibv_post_srq_recv(srq, &request, &refused);
}

const char *describe_qp(struct ibv_qp *qp)
{
    struct ibv_qp_attr now = attributes_of(qp);
    struct ibv_global_route route = now.ah_attr.grh;
    const char *path = text("global %d port %d sl %d from %d to %s flow %u hops %d class %d", now.ah_attr.is_global,
                            now.ah_attr.port_num, now.ah_attr.sl, route.sgid_index, gid_text(route.dgid),
                            route.flow_label, route.hop_limit, route.traffic_class);
    return text("%s, port %d, pkey %d, qkey %#x, access %#x, mtu %d, peer %s, psns %#x %#x, depths %d %d, "
                "timers %d %d, retries %d %d, migration %d, %s",
                state_name(now.qp_state), now.port_num, now.pkey_index, now.qkey, now.qp_access_flags, now.path_mtu,
                now.dest_qp_num == qp->qp_num ? "itself" : text("%#x", now.dest_qp_num), now.sq_psn, now.rq_psn,
                now.max_rd_atomic, now.max_dest_rd_atomic, now.timeout, now.min_rnr_timer, now.retry_cnt, now.rnr_retry,
                now.path_mig_state, path);
}

bool is_readable(int descriptor, int millis)
{
    struct pollfd watched = {.fd = descriptor, .events = POLLIN};
    return poll(&watched, 1, millis) == 1;
}

void set_nonblocking(int descriptor)
{
    MUST(fcntl(descriptor, F_SETFL, O_NONBLOCK) == 0);
}
