/* Each word names something that is true of some adapters only. The program tries it, and prints what came of it. */
#include "endpoint.h"

enum { PAGE = 4096, PIECES = 16, TIMEOUT = 14 };

static struct ibv_qp *plain_qp(const struct endpoint *end)
{
    struct ibv_qp *qp = try_create_qp(end);
    MUST(qp);
    return qp;
}

/* Connects the QP to a new one of the same endpoint. */
static struct ibv_qp *loop_back(const struct endpoint *end, struct ibv_qp *qp)
{
    struct ibv_qp *responder = plain_qp(end);
    struct card peer = {.qp_number = responder->qp_num};
    MUST(ibv_query_gid(end->context, 1, 1, &peer.gid) == 0);
    raise_qp(qp, &peer, TIMEOUT);
    peer.qp_number = qp->qp_num;
    raise_qp(responder, &peer, TIMEOUT);
    return qp;
}

static int count_ones(const unsigned char *bytes, int length)
{
    int ones = 0;
    for (int i = 0; i < length; i++)
        ones += bytes[i] == 1;
    return ones;
}

/* Gathers a WRITE from 16 pieces, without asking the device how many it takes. */
static void gather(const struct endpoint *end)
{
    struct ibv_qp_init_attr init = {.send_cq = end->cq,
                                    .recv_cq = end->cq,
                                    .cap = {QUEUE_DEPTH, QUEUE_DEPTH, PIECES, 1, 0},
                                    .qp_type = IBV_QPT_RC,
                                    .sq_sig_all = 1};
    struct ibv_qp *qp = ibv_create_qp(end->pd, &init);
    MUST(qp);
    struct ibv_sge pieces[PIECES];
    for (size_t i = 0; i < PIECES; i++)
        pieces[i] = (struct ibv_sge){(uintptr_t)end->memory + 16 * i, 8, end->mr->lkey};
    struct ibv_send_wr request = {.sg_list = pieces, .num_sge = PIECES, .opcode = IBV_WR_RDMA_WRITE}, *refused;
    request.wr.rdma.remote_addr = (uintptr_t)end->memory + PAGE;
    request.wr.rdma.rkey = end->mr->rkey;
    MUST(!ibv_post_send(loop_back(end, qp), &request, &refused));
    const char *status = await_status(end);
    printf("%s, %d bytes stored\n", status, count_ones(end->memory + PAGE, PAGE));
}

static void atomic(const struct endpoint *end)
{
    struct ibv_sge result = {(uintptr_t)end->memory, 8, end->mr->lkey};
    struct ibv_send_wr request = {.sg_list = &result, .num_sge = 1, .opcode = IBV_WR_ATOMIC_FETCH_AND_ADD}, *refused;
    request.wr.atomic.remote_addr = (uintptr_t)end->memory + PAGE;
    request.wr.atomic.rkey = end->mr->rkey;
    MUST(!ibv_post_send(loop_back(end, plain_qp(end)), &request, &refused));
    puts(await_status(end));
}

/* Writes a page to the last half page of the region. */
static void overrun(const struct endpoint *end)
{
    struct card tail = {.address = (uintptr_t)end->memory + PAGE + PAGE / 2, .rkey = end->mr->rkey};
    post(end, loop_back(end, plain_qp(end)), IBV_WR_RDMA_WRITE, tail, PAGE);
    const char *status = await_status(end);
    printf("%s, %d bytes stored\n", status, count_ones(end->memory + PAGE, PAGE));
}

/* Connects to 198.51.100.9, which nobody has. */
static void stranger(const struct endpoint *end)
{
    struct card nobody = {.gid.raw = {[10] = 0xFF, 0xFF, 198, 51, 100, 9}, .qp_number = 99};
    raise_qp(plain_qp(end), &nobody, TIMEOUT);
    puts("connected");
}

int main(int argc, char **argv)
{
    MUST(argc == 2);
    struct endpoint end = open_endpoint((size_t)2 * PAGE);
    memset(end.memory, 1, PAGE);
    if (strcmp(argv[1], "16-sges") == 0)
        gather(&end);
    else if (strcmp(argv[1], "atomics") == 0)
        atomic(&end);
    else if (strcmp(argv[1], "whole-writes") == 0)
        overrun(&end);
    else
        stranger(&end);
    return 0;
}
