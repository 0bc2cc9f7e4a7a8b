/* Makes each post that the stock provider refuses by itself, and checks its errno. */
#include "endpoint.h"

/* Inline data shares its room with the SGEs, so more of it would raise their limit. */
enum { INLINE_BYTES = MOST_SGES * sizeof(struct ibv_sge) };

enum { TOO_MANY_SGES = MOST_SGES + 1, TOO_LONG_INLINE = 1000, MORE_THAN_FIT = 1000 };

static struct endpoint end;
static struct ibv_sge sges[TOO_MANY_SGES];

/* Its peer is itself, and with no receive there a SEND waits for ever. */
static struct ibv_qp *stalled_qp(void)
{
    struct ibv_qp_init_attr_ex init = {.send_cq = end.cq,
                                       .recv_cq = end.cq,
                                       .cap = {QUEUE_DEPTH, QUEUE_DEPTH, MOST_SGES, MOST_SGES, INLINE_BYTES},
                                       .qp_type = IBV_QPT_RC,
                                       .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
                                       .pd = end.pd,
                                       .send_ops_flags = IBV_QP_EX_WITH_SEND};
    struct ibv_qp *qp = ibv_create_qp_ex(end.context, &init);
    MUST(qp);
    struct card self = {.qp_number = qp->qp_num};
    MUST(ibv_query_gid(end.context, 1, 1, &self.gid) == 0);
    raise_qp(qp, &self, 14);
    return qp;
}

static int try_send(struct ibv_qp *qp, struct ibv_send_wr request)
{
    struct ibv_send_wr *refused = NULL;
    request.sg_list = request.sg_list ? request.sg_list : sges;
    int error = ibv_post_send(qp, &request, &refused);
    MUST(!error || refused == &request);
    return error;
}

static int try_receive(struct ibv_qp *qp, struct ibv_srq *srq, int count)
{
    struct ibv_recv_wr *refused, request = {.sg_list = sges, .num_sge = count};
    return srq ? ibv_post_srq_recv(srq, &request, &refused) : ibv_post_recv(qp, &request, &refused);
}

static void refuse_sends(void)
{
    struct ibv_qp *qp = stalled_qp();
    struct ibv_sge large = {sges[0].addr, TOO_LONG_INLINE, sges[0].lkey};
    MUST(try_send(qp, (struct ibv_send_wr){.opcode = IBV_WR_SEND, .num_sge = TOO_MANY_SGES}) == EINVAL);
    MUST(try_send(
             qp, (struct ibv_send_wr){
                     .opcode = IBV_WR_SEND, .sg_list = &large, .num_sge = 1, .send_flags = IBV_SEND_INLINE}) == EINVAL);
    MUST(try_send(qp, (struct ibv_send_wr){.opcode = IBV_WR_ATOMIC_CMP_AND_SWP, .num_sge = 1}) == EINVAL);
    MUST(try_send(qp, (struct ibv_send_wr){.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD,
                                           .num_sge = 2,
                                           .wr.atomic.remote_addr = 0x1004}) == EINVAL);
    MUST(try_send(qp, (struct ibv_send_wr){.opcode = IBV_WR_BIND_MW, .num_sge = 1}) == EINVAL);

    struct ibv_mw *window = ibv_alloc_mw(end.pd, IBV_MW_TYPE_1);
    struct ibv_mw_bind bind = {.bind_info = {end.mr, sges[0].addr, 8, IBV_ACCESS_ZERO_BASED}};
    MUST(window && ibv_bind_mw(qp, window, &bind) == EINVAL);

    int error = 0;
    for (int i = 0; i < MORE_THAN_FIT; i++)
        error = try_send(qp, (struct ibv_send_wr){.opcode = IBV_WR_SEND, .num_sge = 1});
    MUST(error == ENOMEM);
}

static struct ibv_qp_ex *begin_send(struct ibv_qp *qp)
{
    struct ibv_qp_ex *builder = ibv_qp_to_qp_ex(qp);
    ibv_wr_start(builder);
    ibv_wr_send(builder);
    return builder;
}

static void refuse_built_sends(void)
{
    struct ibv_qp *qp = stalled_qp();
    struct ibv_qp_ex *builder = begin_send(qp);
    ibv_wr_set_sge_list(builder, TOO_MANY_SGES, sges);
    MUST(ibv_wr_complete(builder) == ENOSPC);

    ibv_wr_set_inline_data(begin_send(qp), end.memory, TOO_LONG_INLINE);
    MUST(ibv_wr_complete(builder) == ENOSPC);

    ibv_wr_set_inline_data_list(begin_send(qp), 2,
                                (struct ibv_data_buf[]){{end.memory, 1}, {end.memory, TOO_LONG_INLINE}});
    MUST(ibv_wr_complete(builder) == ENOSPC);

    int error = 0;
    for (int i = 0; i < MORE_THAN_FIT; i++) {
        ibv_wr_set_inline_data(begin_send(qp), end.memory, 1 + i % INLINE_BYTES);
        error = ibv_wr_complete(builder);
    }
    MUST(error == ENOSPC);
}

static void refuse_receives(struct ibv_qp *qp, struct ibv_srq *srq)
{
    MUST(try_receive(qp, srq, TOO_MANY_SGES) == EINVAL);
    int error = 0;
    for (int i = 0; i < MORE_THAN_FIT; i++)
        error = try_receive(qp, srq, 1);
    MUST(error == ENOMEM);
}

int main(void)
{
    end = open_endpoint(4096);
    for (int i = 0; i < TOO_MANY_SGES; i++)
        sges[i] = (struct ibv_sge){(uintptr_t)end.memory, 4, end.mr->lkey};
    refuse_sends();
    refuse_built_sends();
    refuse_receives(stalled_qp(), NULL);
    MUST(try_receive(try_create_qp(&end), NULL, 1) == EINVAL);

    struct ibv_srq *srq = ibv_create_srq(end.pd, &(struct ibv_srq_init_attr){.attr = {7, MOST_SGES, 0}});
    MUST(srq);
    refuse_receives(NULL, srq);
    struct ibv_qp_init_attr sharing = {.send_cq = end.cq, .recv_cq = end.cq, .srq = srq, .qp_type = IBV_QPT_RC};
    MUST(try_receive(ibv_create_qp(end.pd, &sharing), NULL, 1) == EINVAL);
}
