/* Every control call, in an order in which each finds what it needs. */
#include <arpa/inet.h>
#include <stddef.h>

#include "control.h"

static void device_calls(void)
{
    struct ibv_device **list;
    struct ibv_context *context;
    union ibv_gid gid;
    TIMED("ibv_get_device_list", list = ibv_get_device_list(NULL));
    TIMED("ibv_open_device", context = ibv_open_device(list[0]));
    TIMED("ibv_close_device", ibv_close_device(context) == 0);
    ibv_free_device_list(list);
    TIMED("ibv_query_device", ibv_query_device(common.context, &(struct ibv_device_attr){0}) == 0);
    TIMED("ibv_query_port", ibv_query_port(common.context, PORT, &(struct ibv_port_attr){0}) == 0);
    TIMED("ibv_query_gid", ibv_query_gid(common.context, PORT, IPV4_GID, &gid) == 0);
}

static void domain_calls(void)
{
    struct ibv_pd *pd;
    struct ibv_ah *ah;
    TIMED("ibv_alloc_pd", pd = ibv_alloc_pd(common.context));
    TIMED("ibv_dealloc_pd", ibv_dealloc_pd(pd) == 0);
    TIMED("ibv_create_ah", ah = ibv_create_ah(common.pd, &common.path));
    TIMED("ibv_destroy_ah", ibv_destroy_ah(ah) == 0);
}

static void memory_calls(void)
{
    static char large[8 << 20];
    struct ibv_mr *region;
    struct ibv_mw *window;
    TIMED("ibv_reg_mr", region = ibv_reg_mr(common.pd, common.region->addr, BUFFER_BYTES, IBV_ACCESS_LOCAL_WRITE));
    TIMED("ibv_dereg_mr", ibv_dereg_mr(region) == 0);
    TIMED("ibv_reg_mr of 8 MiB", region = ibv_reg_mr(common.pd, large, sizeof large, IBV_ACCESS_LOCAL_WRITE));
    MUST(ibv_dereg_mr(region) == 0);
    TIMED("ibv_alloc_mw", window = ibv_alloc_mw(common.pd, IBV_MW_TYPE_2));
    TIMED("ibv_dealloc_mw", ibv_dealloc_mw(window) == 0);
}

static void completion_calls(void)
{
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    void *unused;
    TIMED("ibv_create_comp_channel", channel = ibv_create_comp_channel(common.context));
    TIMED("ibv_destroy_comp_channel", ibv_destroy_comp_channel(channel) == 0);
    TIMED("ibv_create_cq", cq = ibv_create_cq(common.context, QUEUE_DEPTH, NULL, common.completions, 0));
    TIMED("ibv_resize_cq", ibv_resize_cq(cq, 2 * QUEUE_DEPTH) == 0);
    TIMED("ibv_req_notify_cq", ibv_req_notify_cq(cq, 0) == 0);
    TIMED("ibv_destroy_cq", ibv_destroy_cq(cq) == 0);

    cq = make_cq_with_unread_event();
    TIMED("ibv_destroy_cq with an unread event", ibv_destroy_cq(cq) == 0);
    make_cq_with_unread_event();
    TIMED("ibv_get_cq_event", ibv_get_cq_event(common.completions, &cq, &unused) == 0);
    ibv_ack_cq_events(cq, 1);
    MUST(ibv_destroy_cq(cq) == 0);
}

static void queue_pair_calls(void)
{
    struct ibv_qp *qp;
    TIMED("ibv_create_qp", qp = make_qp(qp_attributes(IBV_QPT_RC)));
    TIMED("ibv_modify_qp to INIT", step_qp(qp, IBV_QPS_INIT));
    TIMED("ibv_modify_qp to RTR", step_qp(qp, IBV_QPS_RTR));
    TIMED("ibv_modify_qp to RTS", step_qp(qp, IBV_QPS_RTS));
    TIMED("ibv_query_qp", ibv_query_qp(qp, &(struct ibv_qp_attr){0}, IBV_QP_STATE, &(struct ibv_qp_init_attr){0}) == 0);
    TIMED("ibv_modify_qp to ERR", step_qp(qp, IBV_QPS_ERR));
    TIMED("ibv_modify_qp to RESET", step_qp(qp, IBV_QPS_RESET));
    TIMED("ibv_destroy_qp", ibv_destroy_qp(qp) == 0);

    struct ibv_async_event event;
    qp = make_qp_with_unread_event();
    TIMED("ibv_destroy_qp with an unread event", ibv_destroy_qp(qp) == 0);
    make_qp_with_unread_event();
    TIMED("ibv_get_async_event", ibv_get_async_event(common.context, &event) == 0);
    ibv_ack_async_event(&event);
    MUST(event.event_type == IBV_EVENT_QP_LAST_WQE_REACHED && ibv_destroy_qp(event.element.qp) == 0);

    union ibv_gid group = {.raw = {[10] = 0xFF, 0xFF, 239, 2, 0, 0}};
    TIMED("ibv_attach_mcast", ibv_attach_mcast(common.datagram_qp, &group, 0) == 0);
    TIMED("ibv_detach_mcast", ibv_detach_mcast(common.datagram_qp, &group, 0) == 0);
}

static void shared_queue_calls(void)
{
    struct ibv_srq *srq;
    TIMED("ibv_create_srq", srq = make_srq());
    TIMED("ibv_modify_srq", ibv_modify_srq(srq, &(struct ibv_srq_attr){.max_wr = 64}, IBV_SRQ_MAX_WR) == 0);
    TIMED("ibv_query_srq", ibv_query_srq(srq, &(struct ibv_srq_attr){0}) == 0);
    TIMED("ibv_destroy_srq", ibv_destroy_srq(srq) == 0);
}

static void xrc_calls(void)
{
    struct ibv_xrcd *domain;
    struct ibv_qp *target, *opened;
    TIMED("ibv_open_xrcd", domain = open_xrcd(-1));
    struct ibv_qp_init_attr_ex init = {.qp_type = IBV_QPT_XRC_RECV, .comp_mask = IBV_QP_INIT_ATTR_XRCD, .xrcd = domain};
    TIMED("ibv_create_qp_ex of an XRC target", target = ibv_create_qp_ex(common.context, &init));
    struct ibv_qp_open_attr which = {.comp_mask = IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE,
                                     .qp_num = target->qp_num,
                                     .xrcd = domain,
                                     .qp_type = IBV_QPT_XRC_RECV};
    TIMED("ibv_open_qp", opened = ibv_open_qp(common.context, &which));
    MUST(ibv_destroy_qp(opened) == 0 && ibv_destroy_qp(target) == 0);
    TIMED("ibv_close_xrcd", ibv_close_xrcd(domain) == 0);
}

static void id_calls(void)
{
    struct rdma_event_channel *channel;
    struct rdma_cm_id *id;
    uint8_t service = 32;
    TIMED("rdma_create_event_channel", channel = rdma_create_event_channel());
    TIMED("rdma_create_id", id = make_id(common.unread, RDMA_PS_TCP));
    TIMED("rdma_set_option", rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &service, sizeof service) == 0);
    TIMED("rdma_bind_addr", bind_id(id));
    TIMED("rdma_listen", rdma_listen(id, 1) == 0);
    TIMED("rdma_migrate_id", rdma_migrate_id(id, channel) == 0);
    TIMED("rdma_destroy_id of a listener", rdma_destroy_id(id) == 0);
    TIMED("rdma_destroy_event_channel", (rdma_destroy_event_channel(channel), true));

    id = make_id(common.unread, RDMA_PS_TCP);
    TIMED("rdma_resolve_addr", resolve_listener(id));
    TIMED("rdma_destroy_id with an unread event", rdma_destroy_id(id) == 0);
}

static void connection_calls(void)
{
    struct rdma_cm_id *active = make_id(common.active, RDMA_PS_TCP), *passive;
    MUST(resolve_listener(active));
    TIMED("rdma_get_cm_event", await_event(common.active, RDMA_CM_EVENT_ADDR_RESOLVED));
    TIMED("rdma_resolve_route", rdma_resolve_route(active, 30000) == 0);
    await_event(common.active, RDMA_CM_EVENT_ROUTE_RESOLVED);
    TIMED("rdma_create_qp", (give_qp(active), true));
    TIMED("rdma_connect", rdma_connect(active, NULL) == 0);
    TIMED("rdma_get_cm_event of a request", passive = await_event(common.passive, RDMA_CM_EVENT_CONNECT_REQUEST));
    give_qp(passive);
    TIMED("rdma_accept", rdma_accept(passive, NULL) == 0);
    TIMED("rdma_notify", rdma_notify(passive, IBV_EVENT_COMM_EST) == 0);
    await_event(common.active, RDMA_CM_EVENT_ESTABLISHED);
    await_event(common.passive, RDMA_CM_EVENT_ESTABLISHED);
    TIMED("rdma_disconnect", rdma_disconnect(active) == 0);
    MUST(rdma_disconnect(await_event(common.passive, RDMA_CM_EVENT_DISCONNECTED)) == 0);
    await_event(common.active, RDMA_CM_EVENT_DISCONNECTED);
    rdma_destroy_qp(active);
    rdma_destroy_qp(passive);
    TIMED("rdma_destroy_id", rdma_destroy_id(active) == 0);
    MUST(rdma_destroy_id(passive) == 0);
}

static void rejection_calls(void)
{
    struct rdma_cm_id *active = make_routed_id();
    give_qp(active);
    MUST(rdma_connect(active, NULL) == 0);
    struct rdma_cm_id *passive = await_event(common.passive, RDMA_CM_EVENT_CONNECT_REQUEST);
    TIMED("rdma_reject", rdma_reject(passive, NULL, 0) == 0);
    await_event(common.active, RDMA_CM_EVENT_REJECTED);
    rdma_destroy_qp(active);
    MUST(rdma_destroy_id(active) == 0 && rdma_destroy_id(passive) == 0);
}

static void multicast_calls(void)
{
    struct sockaddr_in group = {.sin_family = AF_INET, .sin_addr = {inet_addr("239.2.0.1")}};
    struct rdma_cm_id *id = make_id(common.unread, RDMA_PS_UDP);
    MUST(bind_id(id));
    TIMED("rdma_join_multicast", rdma_join_multicast(id, (struct sockaddr *)&group, NULL) == 0);
    TIMED("rdma_leave_multicast", rdma_leave_multicast(id, (struct sockaddr *)&group) == 0);
    MUST(rdma_destroy_id(id) == 0);
}

void make_every_call(void)
{
    device_calls();
    domain_calls();
    memory_calls();
    completion_calls();
    queue_pair_calls();
    shared_queue_calls();
    xrc_calls();
    id_calls();
    connection_calls();
    rejection_calls();
    multicast_calls();
}
