/* Receives that come from a shared queue. */
#include "support/pair.h"

enum { SMALL = 40, THREE_PACKETS = 2 * MTU + 100, DEPTH = 15 };

static struct ibv_srq *make_srq(struct ibv_pd *pd)
{
    struct ibv_srq_init_attr wanted = {.attr = {.max_wr = DEPTH, .max_sge = MOST_SGES}};
    struct ibv_srq *srq = ibv_create_srq(pd, &wanted);
    MUST(srq);
    return srq;
}

static struct pair *pair_on(struct ibv_srq *srq, enum ibv_qp_type type)
{
    struct pair *pair = open_pair((struct pair_options){.type = type, .srq = srq});
    connect_pair(pair);
    return pair;
}

static void send_and_observe(struct pair *pair, enum ibv_wr_opcode opcode, uint32_t length, const char *subject)
{
    MUST(post(&pair->a, request_for(&pair->a, opcode, length)) == 0);
    observe_outcome(pair, subject);
}

SCENARIO(opcodes)
{
    for (size_t t = 0; t < COUNT_OF(QP_TYPES); t++) {
        struct pair *pair = pair_on(make_srq(shared_domain()), QP_TYPES[t]);
        const char *type = qp_type_name(QP_TYPES[t]);
        for (size_t o = 0; o < COUNT_OF(DATA_OPCODES); o++) {
            enum ibv_wr_opcode opcode = DATA_OPCODES[o];
            if (!offers(QP_TYPES[t], opcode) || !takes_receive(opcode))
                continue;
            MUST(post_receive(&pair->b, PART_BYTES) == 0);
            send_and_observe(pair, opcode, THREE_PACKETS - o, text("%s %s", type, request_opcode_name(opcode)));
        }
        send_and_observe(pair, IBV_WR_SEND, SMALL, text("%s SEND to an empty queue", type));
        close_pair(pair);
    }
}

SCENARIO(two_qps)
{
    struct ibv_srq *srq = make_srq(shared_domain());
    struct pair *one = pair_on(srq, IBV_QPT_RC);
    struct pair *other = pair_on(srq, IBV_QPT_RC);
    for (int i = 0; i < 4; i++)
        MUST(post_receive(&one->b, SMALL) == 0);
    send_and_observe(one, IBV_WR_SEND, SMALL, "the first QP");
    send_and_observe(other, IBV_WR_SEND, SMALL, "the second QP");
    move_to(&one->b, IBV_QPS_ERR);
    observe_outcome(one, "the first QP enters ERR");
    send_and_observe(other, IBV_WR_SEND, SMALL, "the second QP after that");
    move_to(&one->b, IBV_QPS_RESET);
    send_and_observe(other, IBV_WR_SEND, SMALL, "the second QP after the first is reset");
}

SCENARIO(limit)
{
    struct ibv_srq *srq = make_srq(shared_domain());
    struct pair *pair = pair_on(srq, IBV_QPT_RC);
    for (int i = 0; i < 5; i++)
        MUST(post_receive(&pair->b, SMALL) == 0);
    struct ibv_srq_attr attributes = {.srq_limit = 3};
    MUST(ibv_modify_srq(srq, &attributes, IBV_SRQ_LIMIT) == 0);
    for (int left = 4; left >= 1; left--) {
        send_and_observe(pair, IBV_WR_SEND, SMALL, text("%d left", left));
        MUST(ibv_query_srq(srq, &attributes) == 0);
        observe(text("%d left: limit", left), "%u", attributes.srq_limit);
    }
    attributes.srq_limit = 3;
    MUST(ibv_modify_srq(srq, &attributes, IBV_SRQ_LIMIT) == 0);
    observe_outcome(pair, "a limit above what is left");
    send_and_observe(pair, IBV_WR_SEND, SMALL, "the last receive");
}

SCENARIO(full_and_resized)
{
    struct ibv_srq *srq = make_srq(shared_domain());
    struct pair *pair = pair_on(srq, IBV_QPT_RC);
    for (int i = 0; i < DEPTH; i++)
        MUST(post_receive(&pair->b, SMALL) == 0);
    observe_error("one too many", post_receive(&pair->b, SMALL));
    send_and_observe(pair, IBV_WR_SEND, SMALL, "before");
    struct ibv_srq_attr attributes = {.max_wr = 2 * DEPTH + 1};
    observe_error("resize", ibv_modify_srq(srq, &attributes, IBV_SRQ_MAX_WR));
    for (int i = 1; i <= 3; i++)
        observe_error(text("post %d", i), post_receive(&pair->b, SMALL));
    send_and_observe(pair, IBV_WR_SEND, SMALL, "after");
}

SCENARIO(receive_too_short)
{
    for (size_t t = 0; t < COUNT_OF(QP_TYPES); t++) {
        struct pair *pair = pair_on(make_srq(shared_domain()), QP_TYPES[t]);
        MUST(post_receive(&pair->b, SMALL - 1) == 0 && post_receive(&pair->b, SMALL) == 0);
        send_and_observe(pair, IBV_WR_SEND, SMALL, text("%s, receive too short", qp_type_name(QP_TYPES[t])));
        close_pair(pair);
    }
}

/* The keys of a shared receive belong to the queue's protection domain, which need not be the QP's. */
SCENARIO(other_domain)
{
    struct ibv_pd *pd = ibv_alloc_pd(shared_domain()->context);
    MUST(pd);
    for (int in_own = 0; in_own <= 1; in_own++) {
        struct pair *pair = pair_on(make_srq(pd), IBV_QPT_RC);
        struct ibv_mr *region = ibv_reg_mr(in_own ? pd : pair->pd, pair->b.region->addr, REGION_BYTES, FULL_ACCESS);
        MUST(region);
        struct ibv_sge sge = sge_in(region, RECEIVE_AT, SMALL);
        MUST(post_receive_into(&pair->b, &sge, 1) == 0);
        send_and_observe(pair, IBV_WR_SEND, SMALL, in_own ? "a key of the queue's" : "a key of the QP's");
        MUST(ibv_dereg_mr(region) == 0);
        close_pair(pair);
    }
}
