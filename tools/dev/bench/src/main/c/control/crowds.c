/* The kinds of object beside which the calls are timed. A crowd lasts until its process ends. */
#include <arpa/inet.h>
#include <stddef.h>

#include "control.h"

static void add_context(void)
{
    MUST(ibv_open_device(common.context->device));
}

static void add_domains(void)
{
    MUST(ibv_alloc_pd(common.context) && open_xrcd(-1));
}

static void add_address_handle(void)
{
    MUST(ibv_create_ah(common.pd, &common.path));
}

static void add_region_and_window(void)
{
    MUST(ibv_reg_mr(common.pd, common.region->addr, BUFFER_BYTES, IBV_ACCESS_LOCAL_WRITE));
    MUST(ibv_alloc_mw(common.pd, IBV_MW_TYPE_2));
}

static void add_completion_channel(void)
{
    MUST(ibv_create_comp_channel(common.context));
}

static void add_cq(void)
{
    make_cq_with_unread_event();
}

static void add_srq(void)
{
    MUST(make_srq());
}

static void add_ready_qp(void)
{
    struct ibv_qp *qp = make_qp(qp_attributes(IBV_QPT_RC));
    MUST(qp && step_qp(qp, IBV_QPS_INIT) && step_qp(qp, IBV_QPS_RTR) && step_qp(qp, IBV_QPS_RTS));
    post_receives(qp, QUEUE_DEPTH);
}

static void add_failed_qp(void)
{
    struct ibv_qp *qp = make_qp(qp_attributes(IBV_QPT_RC));
    MUST(qp && step_qp(qp, IBV_QPS_INIT) && step_qp(qp, IBV_QPS_ERR));
}

static void add_qp_on_srq(void)
{
    make_qp_with_unread_event();
}

/* A device has only 8,192 groups, so two QPs share each. */
static void add_multicast_member(void)
{
    static unsigned members;
    unsigned number = members++ / 2;
    union ibv_gid group = {.raw = {[10] = 0xFF, 0xFF, 239, 1, number >> 8, number & 0xFF}};
    struct ibv_qp *qp = make_qp(qp_attributes(IBV_QPT_UD));
    MUST(qp && ibv_attach_mcast(qp, &group, 0) == 0);
}

static void add_event_channel(void)
{
    MUST(rdma_create_event_channel());
}

static void add_listener(void)
{
    struct rdma_cm_id *id = make_id(common.passive, RDMA_PS_TCP);
    MUST(bind_id(id) && rdma_listen(id, 1) == 0);
}

static void add_resolved_id(void)
{
    MUST(resolve_listener(make_id(common.unread, RDMA_PS_TCP)));
}

static void add_joined_id(void)
{
    struct sockaddr_in group = {.sin_family = AF_INET, .sin_addr = {inet_addr("239.2.0.1")}};
    struct rdma_cm_id *id = make_id(common.unread, RDMA_PS_UDP);
    MUST(bind_id(id) && rdma_join_multicast(id, (struct sockaddr *)&group, NULL) == 0);
}

static void add_connection(void)
{
    struct rdma_cm_id *active = make_routed_id();
    give_qp(active);
    MUST(rdma_connect(active, NULL) == 0);
    struct rdma_cm_id *passive = await_event(common.passive, RDMA_CM_EVENT_CONNECT_REQUEST);
    give_qp(passive);
    MUST(rdma_accept(passive, NULL) == 0);
    await_event(common.active, RDMA_CM_EVENT_ESTABLISHED);
    await_event(common.passive, RDMA_CM_EVENT_ESTABLISHED);
}

const struct crowd crowds[] = {
    {"contexts", add_context, 2},
    {"domains", add_domains, 0},
    {"address-handles", add_address_handle, 0},
    {"regions-and-windows", add_region_and_window, 0},
    {"completion-channels", add_completion_channel, 1},
    {"cqs", add_cq, 0},
    {"srqs", add_srq, 0},
    {"ready-qps", add_ready_qp, 0},
    {"failed-qps", add_failed_qp, 0},
    {"qps-on-one-srq", add_qp_on_srq, 0},
    {"multicast-members", add_multicast_member, 0},
    {"event-channels", add_event_channel, 1},
    {"listeners", add_listener, 0},
    {"resolved-ids", add_resolved_id, 0},
    {"joined-ids", add_joined_id, 0},
    {"connections", add_connection, 0},
    {NULL, NULL, 0},
};
