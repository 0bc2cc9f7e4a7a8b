/* The objects that both the timed calls and the crowds need. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>

#include "control.h"

enum { RESOLVE_MILLIS = 30000, BACKLOG = 1024 };

struct common common;

void open_common(const char *address)
{
    common.address.sin_family = AF_INET;
    MUST(inet_pton(AF_INET, address, &common.address.sin_addr) == 1);
    MUST(common.active = rdma_create_event_channel());
    MUST(common.passive = rdma_create_event_channel());
    MUST(common.unread = rdma_create_event_channel());
    common.listener = make_id(common.passive, RDMA_PS_TCP);
    MUST(bind_id(common.listener) && rdma_listen(common.listener, BACKLOG) == 0);

    common.context = common.listener->verbs;
    MUST(common.pd = ibv_alloc_pd(common.context));
    MUST(common.completions = ibv_create_comp_channel(common.context));
    MUST(common.cq = ibv_create_cq(common.context, 1024, NULL, NULL, 0));
    MUST(common.srq = make_srq());
    void *buffer = aligned_alloc(BUFFER_BYTES, BUFFER_BYTES);
    MUST(common.region = ibv_reg_mr(common.pd, buffer, BUFFER_BYTES, IBV_ACCESS_LOCAL_WRITE));
    common.path =
        (struct ibv_ah_attr){.is_global = 1, .port_num = PORT, .grh = {.sgid_index = IPV4_GID, .hop_limit = 1}};
    MUST(ibv_query_gid(common.context, PORT, IPV4_GID, &common.path.grh.dgid) == 0);
    MUST(common.datagram_qp = make_qp(qp_attributes(IBV_QPT_UD)));
}

struct ibv_qp_init_attr qp_attributes(enum ibv_qp_type type)
{
    return (struct ibv_qp_init_attr){
        .send_cq = common.cq, .recv_cq = common.cq, .cap = {QUEUE_DEPTH, QUEUE_DEPTH, 1, 1, 0}, .qp_type = type};
}

struct ibv_qp *make_qp(struct ibv_qp_init_attr attributes)
{
    return ibv_create_qp(common.pd, &attributes);
}

struct ibv_srq *make_srq(void)
{
    return ibv_create_srq(common.pd, &(struct ibv_srq_init_attr){.attr = {.max_wr = QUEUE_DEPTH, .max_sge = 1}});
}

struct ibv_xrcd *open_xrcd(int file)
{
    struct ibv_xrcd_init_attr attributes = {
        .comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, .fd = file, .oflags = O_CREAT};
    return ibv_open_xrcd(common.context, &attributes);
}

bool step_qp(struct ibv_qp *qp, enum ibv_qp_state next)
{
    struct ibv_qp_attr attributes = {.qp_state = next,
                                     .port_num = PORT,
                                     .path_mtu = IBV_MTU_1024,
                                     .dest_qp_num = qp->qp_num,
                                     .ah_attr = common.path};
    int mask = IBV_QP_STATE;
    if (next == IBV_QPS_INIT)
        mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
    if (next == IBV_QPS_RTR)
        mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
                IBV_QP_MIN_RNR_TIMER;
    if (next == IBV_QPS_RTS)
        mask |= IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    return ibv_modify_qp(qp, &attributes, mask) == 0;
}

void post_receives(struct ibv_qp *qp, int count)
{
    struct ibv_sge entry = {(uintptr_t)common.region->addr, BUFFER_BYTES, common.region->lkey};
    struct ibv_recv_wr *bad, receive = {.sg_list = &entry, .num_sge = 1};
    for (int i = 0; i < count; i++)
        MUST(ibv_post_recv(qp, &receive, &bad) == 0);
}

struct ibv_qp *make_qp_with_unread_event(void)
{
    struct ibv_qp_init_attr attributes = qp_attributes(IBV_QPT_RC);
    attributes.srq = common.srq;
    struct ibv_qp *qp = make_qp(attributes);
    MUST(qp && step_qp(qp, IBV_QPS_INIT) && step_qp(qp, IBV_QPS_ERR));
    return qp;
}

struct ibv_cq *make_cq_with_unread_event(void)
{
    struct ibv_cq *cq = ibv_create_cq(common.context, 2 * QUEUE_DEPTH, NULL, common.completions, 0);
    MUST(cq && ibv_req_notify_cq(cq, 0) == 0);
    struct ibv_qp_init_attr attributes = qp_attributes(IBV_QPT_RC);
    attributes.recv_cq = cq;
    struct ibv_qp *qp = make_qp(attributes);
    MUST(qp && step_qp(qp, IBV_QPS_INIT));
    post_receives(qp, 1);
    MUST(step_qp(qp, IBV_QPS_ERR) && ibv_destroy_qp(qp) == 0);
    return cq;
}

struct rdma_cm_id *make_id(struct rdma_event_channel *channel, enum rdma_port_space space)
{
    struct rdma_cm_id *id;
    return rdma_create_id(channel, &id, NULL, space) == 0 ? id : NULL;
}

bool bind_id(struct rdma_cm_id *id)
{
    return id && rdma_bind_addr(id, (struct sockaddr *)&common.address) == 0;
}

bool resolve_listener(struct rdma_cm_id *id)
{
    return id && rdma_resolve_addr(id, NULL, rdma_get_local_addr(common.listener), RESOLVE_MILLIS) == 0;
}

struct rdma_cm_id *make_routed_id(void)
{
    struct rdma_cm_id *id = make_id(common.active, RDMA_PS_TCP);
    MUST(resolve_listener(id));
    await_event(common.active, RDMA_CM_EVENT_ADDR_RESOLVED);
    MUST(rdma_resolve_route(id, RESOLVE_MILLIS) == 0);
    return await_event(common.active, RDMA_CM_EVENT_ROUTE_RESOLVED);
}

void give_qp(struct rdma_cm_id *id)
{
    struct ibv_qp_init_attr attributes = qp_attributes(IBV_QPT_RC);
    MUST(rdma_create_qp(id, common.pd, &attributes) == 0);
}

struct rdma_cm_id *await_event(struct rdma_event_channel *channel, enum rdma_cm_event_type type)
{
    struct rdma_cm_id *id = NULL;
    while (!id) {
        struct rdma_cm_event *event;
        MUST(rdma_get_cm_event(channel, &event) == 0);
        MUST(event->event == type || event->event == RDMA_CM_EVENT_TIMEWAIT_EXIT);
        id = event->event == type ? event->id : NULL;
        rdma_ack_cm_event(event);
    }
    return id;
}
