/* Handles that name nothing or the wrong thing, and objects destroyed in the wrong order. */
#include "support/control_kit.h"

struct objects {
    struct ibv_pd *pd;
    struct ibv_mr *mr;
    struct ibv_mw *mw;
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    struct ibv_srq *srq;
    struct ibv_qp *qp;
    struct ibv_ah *ah;
};

static struct objects one_of_each(void)
{
    struct objects made = {.pd = open_domain()};
    struct ibv_ah_attr path = path_to_self(made.pd->context, IPV4_GID);
    made.mr = make_region(made.pd, 4096, FULL_ACCESS | IBV_ACCESS_MW_BIND);
    made.srq = make_srq(made.pd, 4);
    MUST(made.mw = ibv_alloc_mw(made.pd, IBV_MW_TYPE_2));
    MUST(made.channel = ibv_create_comp_channel(made.pd->context));
    MUST(made.cq = ibv_create_cq(made.pd->context, 4, NULL, made.channel, 0));
    MUST(made.ah = ibv_create_ah(made.pd, &path));
    struct ibv_qp_init_attr wanted = usual_qp(IBV_QPT_RC, made.cq, made.cq);
    wanted.srq = made.srq;
    MUST(made.qp = ibv_create_qp(made.pd, &wanted));
    return made;
}

static int create_qp_from(struct ibv_pd *pd, struct ibv_cq *send_cq, struct ibv_cq *recv_cq, struct ibv_srq *srq)
{
    struct ibv_qp_init_attr wanted = usual_qp(IBV_QPT_RC, send_cq, recv_cq);
    wanted.srq = srq;
    return error_of(ibv_create_qp(pd, &wanted));
}

/* Makes every call with an object whose handle has been replaced. */
static void use_handle(struct objects bad, uint32_t handle)
{
    struct ibv_pd *pd = ibv_alloc_pd(bad.pd->context);
    struct ibv_cq *cq = make_cq(bad.pd->context, 4);
    struct ibv_ah_attr path = path_to_self(pd->context, IPV4_GID);
    union ibv_gid group = parse_gid("ff0e::1");
    struct ibv_srq_init_attr shared = {.attr = {.max_wr = 1, .max_sge = 1}};
    struct ibv_qp_attr attributes = {.qp_state = IBV_QPS_RESET};
    struct ibv_qp_init_attr created;
    bad.pd->handle = bad.mr->handle = bad.mw->handle = bad.cq->handle = handle;
    bad.srq->handle = bad.qp->handle = bad.ah->handle = handle;

    observe_success("reg_mr", ibv_reg_mr(bad.pd, bad.mr->addr, 64, 0));
    observe_success("alloc_mw", ibv_alloc_mw(bad.pd, IBV_MW_TYPE_1));
    observe_success("create_ah", ibv_create_ah(bad.pd, &path));
    observe_success("create_srq", ibv_create_srq(bad.pd, &shared));
    observe_error("create_qp, domain", create_qp_from(bad.pd, cq, cq, NULL));
    observe_error("create_qp, send_cq", create_qp_from(pd, bad.cq, cq, NULL));
    observe_error("create_qp, recv_cq", create_qp_from(pd, cq, bad.cq, NULL));
    observe_error("create_qp, srq", create_qp_from(pd, cq, cq, bad.srq));
    observe_error("resize_cq", ibv_resize_cq(bad.cq, 8));
    observe_error("req_notify_cq", ibv_req_notify_cq(bad.cq, 0));
    observe_error("query_srq", ibv_query_srq(bad.srq, &shared.attr));
    observe_error("modify_srq", ibv_modify_srq(bad.srq, &shared.attr, IBV_SRQ_LIMIT));
    observe_error("query_qp", ibv_query_qp(bad.qp, &attributes, IBV_QP_STATE, &created));
    observe_error("modify_qp", ibv_modify_qp(bad.qp, &attributes, IBV_QP_STATE));
    observe_error("attach_mcast", ibv_attach_mcast(bad.qp, &group, 0));
    observe_error("detach_mcast", ibv_detach_mcast(bad.qp, &group, 0));
    observe_error("destroy_qp", ibv_destroy_qp(bad.qp));
    observe_error("destroy_srq", ibv_destroy_srq(bad.srq));
    observe_error("destroy_cq", ibv_destroy_cq(bad.cq));
    observe_error("destroy_ah", ibv_destroy_ah(bad.ah));
    observe_error("dealloc_mw", ibv_dealloc_mw(bad.mw));
    observe_error("dealloc_pd", ibv_dealloc_pd(bad.pd));
}

SCENARIO(unknown_handle)
{
    struct objects made = one_of_each();
    use_handle(made, UNKNOWN_HANDLE);
    observe_error("dereg_mr", ibv_dereg_mr(made.mr));
}

SCENARIO(highest_handle)
{
    struct objects made = one_of_each();
    use_handle(made, UINT32_MAX);
    observe_error("dereg_mr", ibv_dereg_mr(made.mr));
}

SCENARIO(handle_of_another_kind)
{
    struct objects made = one_of_each();
    uint32_t of_domain = made.pd->handle;
    use_handle(made, made.mr->handle);
    made.mr->handle = of_domain;
    observe_error("dereg_mr", ibv_dereg_mr(made.mr));
}

SCENARIO(handle_of_a_destroyed_object)
{
    struct ibv_pd *pd = open_domain(), *gone = ibv_alloc_pd(pd->context);
    pd->handle = gone->handle;
    MUST(ibv_dealloc_pd(gone) == 0);
    observe_error("dealloc_pd", ibv_dealloc_pd(pd));
}

SCENARIO(users_first)
{
    struct objects made = one_of_each();
    observe_error("channel before its CQ", ibv_destroy_comp_channel(made.channel));
    observe_error("CQ before its QP", ibv_destroy_cq(made.cq));
    observe_error("SRQ before its QP", ibv_destroy_srq(made.srq));
    observe_error("QP", ibv_destroy_qp(made.qp));
    observe_error("CQ", ibv_destroy_cq(made.cq));
    observe_error("channel", ibv_destroy_comp_channel(made.channel));
    observe_error("domain before its SRQ", ibv_dealloc_pd(made.pd));
    observe_error("SRQ", ibv_destroy_srq(made.srq));
    observe_error("domain before its region", ibv_dealloc_pd(made.pd));
    observe_error("region", ibv_dereg_mr(made.mr));
    observe_error("domain before its window", ibv_dealloc_pd(made.pd));
    observe_error("window", ibv_dealloc_mw(made.mw));
    observe_error("domain before its address handle", ibv_dealloc_pd(made.pd));
    observe_error("address handle", ibv_destroy_ah(made.ah));
    observe_error("domain", ibv_dealloc_pd(made.pd));
}

static void bind_window(struct objects *made, enum ibv_mw_type type)
{
    struct ibv_mw_bind_info range = {made->mr, (uintptr_t)made->mr->addr, 64, IBV_ACCESS_REMOTE_READ};
    struct ibv_wc completion;
    raise_qp(made->qp, usual_attributes(made->pd->context, made->qp->qp_num), IBV_QPS_RTS);
    MUST(made->mw = ibv_alloc_mw(made->pd, type));
    struct ibv_send_wr bind = {.opcode = IBV_WR_BIND_MW, .send_flags = IBV_SEND_SIGNALED}, *refused;
    bind.bind_mw.mw = made->mw;
    bind.bind_mw.rkey = ibv_inc_rkey(made->mw->rkey);
    bind.bind_mw.bind_info = range;
    if (type == IBV_MW_TYPE_1)
        MUST(ibv_bind_mw(made->qp, made->mw, &(struct ibv_mw_bind){0, IBV_SEND_SIGNALED, range}) == 0);
    else
        MUST(ibv_post_send(made->qp, &bind, &refused) == 0);
    MUST(await_completion(made->cq, &completion) && completion.status == IBV_WC_SUCCESS);
}

SCENARIO(window_types)
{
    struct ibv_pd *pd = open_domain();
    for (int type = 0; type <= 3; type++)
        observe_success(text("type %d", type), ibv_alloc_mw(pd, type));
}

SCENARIO(bound_windows)
{
    for (enum ibv_mw_type type = IBV_MW_TYPE_1; type <= IBV_MW_TYPE_2; type++) {
        struct objects made = one_of_each();
        bind_window(&made, type);
        observe_error(text("region before its type %d window", type), ibv_dereg_mr(made.mr));
        /* With a type 2 window, the kernel would take 50 s over this. */
        if (type == IBV_MW_TYPE_1)
            observe_error("QP before its type 1 window", ibv_destroy_qp(made.qp));
        observe_error(text("type %d window", type), ibv_dealloc_mw(made.mw));
        observe_error(text("region after its type %d window", type), ibv_dereg_mr(made.mr));
    }
}

SCENARIO(closing_a_context)
{
    struct objects closed = one_of_each(), kept = one_of_each();
    bind_window(&closed, IBV_MW_TYPE_2);
    observe_success("a CQ on another context's channel", ibv_create_cq(kept.pd->context, 1, NULL, closed.channel, 0));
    observe_error("with all of its objects", ibv_close_device(closed.pd->context));
    bind_window(&kept, IBV_MW_TYPE_2);
    observe("the other context's QP", "%s", state_name(state_of(kept.qp)));
}
