/* Posts receives to QPs in ERR, and says whether each was flushed by the time that its post returned. */
#include "endpoint.h"

enum { QPS = 300 };

static struct endpoint end;
static bool always_at_once = true;

static void post_receive(struct ibv_qp *qp)
{
    struct ibv_recv_wr *refused, request = {.wr_id = qp->qp_num};
    MUST(ibv_post_recv(qp, &request, &refused) == 0);
}

static void expect_flush(struct ibv_qp *qp)
{
    post_receive(qp);
    struct ibv_wc completion;
    if (ibv_poll_cq(end.cq, 1, &completion) == 0) {
        always_at_once = false;
        completion = await_completion(&end);
    }
    MUST(completion.status == IBV_WC_WR_FLUSH_ERR && completion.wr_id == qp->qp_num);
}

static void move(struct ibv_qp *qp, enum ibv_qp_state state)
{
    MUST(ibv_modify_qp(qp, &(struct ibv_qp_attr){.qp_state = state}, IBV_QP_STATE) == 0);
}

static void connect_to_itself(struct ibv_qp *qp)
{
    struct card self = {.qp_number = qp->qp_num};
    MUST(ibv_query_gid(end.context, 1, 1, &self.gid) == 0);
    raise_qp(qp, &self, 18);
}

int main(void)
{
    end = open_endpoint(4096);
    struct ibv_qp *qp = NULL;
    for (int i = 0; i < QPS; i++) {
        MUST(qp = try_create_qp(&end));
        connect_to_itself(qp);
        move(qp, IBV_QPS_ERR);
        expect_flush(qp);
    }
    printf("flushed %s\n", always_at_once ? "at once" : "later");

    /* After a reset the QP keeps its receives again, until it fails by itself. */
    move(qp, IBV_QPS_RESET);
    connect_to_itself(qp);
    post_receive(qp);
    MUST(ibv_poll_cq(end.cq, 1, &(struct ibv_wc){0}) == 0);
    struct ibv_sge wrong_key = {(uintptr_t)end.memory, 8, end.mr->lkey + 1};
    struct ibv_send_wr *refused, send = {.opcode = IBV_WR_SEND, .sg_list = &wrong_key, .num_sge = 1};
    MUST(ibv_post_send(qp, &send, &refused) == 0);
    MUST(await_completion(&end).status == IBV_WC_LOC_PROT_ERR);
    MUST(await_completion(&end).status == IBV_WC_WR_FLUSH_ERR);
    for (int i = 0; i < 2 * QUEUE_DEPTH; i++)
        expect_flush(qp);
    return 0;
}
