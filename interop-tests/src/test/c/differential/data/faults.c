/* Requests and receives that are wrong about memory, and what each side makes of them. */
#include <string.h>

#include "support/flaws.h"

enum { SMALL = 40, THREE_PACKETS = 2 * MTU + 100 };

/* A sound SEND follows the flawed request, to show what has become of the connection and the receive. */
static void try_flaw(const struct flaw *flaw, enum ibv_qp_type type, enum ibv_wr_opcode opcode, uint32_t length)
{
    struct pair *pair = connected_pair(type);
    struct request request = request_for(&pair->a, opcode, length);
    struct ibv_sge receive = sge_in(pair->b.region, RECEIVE_AT, length);
    struct ibv_mr *extra = spoil(flaw, &request, &receive);
    MUST(post_receive_into(&pair->b, &receive, 1) == 0);
    char subject[128];
    strcpy(subject, text("%s %s of %u B, %s", qp_type_name(type), request_opcode_name(opcode), request.sges[0].length,
                         flaw->name));

    MUST(post_list(&pair->a, &request, 1, flaw->fault == MISALIGNED ? WR_CALLS : POST_SEND) == 0);
    if (observe_outcome(pair, subject) && type != IBV_QPT_RC && flaw->fault != TOO_SHORT) {
        MUST(post_receive(&pair->b, length) == 0);
        MUST(post(&pair->a, request_for(&pair->a, IBV_WR_SEND, SMALL / 2)) == 0);
        observe_outcome(pair, text("%s, then a SEND", subject));
    }
    close_pair(pair);
    MUST(!extra || ibv_dereg_mr(extra) == 0);
}

static void try_flaws(enum place place)
{
    for (const struct flaw *flaw = FLAWS; flaw < FLAWS + COUNT_OF(FLAWS); flaw++) {
        bool length_matters = flaw->fault == ENDS_AFTER || flaw->fault == TOO_SHORT || flaw->fault == WRONG_KEY;
        for (size_t t = 0; t < COUNT_OF(QP_TYPES); t++) {
            for (size_t o = 0; o < COUNT_OF(DATA_OPCODES); o++) {
                enum ibv_wr_opcode opcode = DATA_OPCODES[o];
                if (flaw->place != place || opcode == IBV_WR_SEND_WITH_IMM || !offers(QP_TYPES[t], opcode) ||
                    !applies_to(flaw, opcode))
                    continue;
                try_flaw(flaw, QP_TYPES[t], opcode, SMALL);
                if (length_matters && !is_atomic(opcode))
                    try_flaw(flaw, QP_TYPES[t], opcode, THREE_PACKETS);
            }
        }
    }
}

SCENARIO(local_memory)
{
    try_flaws(LOCAL);
}

SCENARIO(remote_memory)
{
    try_flaws(REMOTE);
}

SCENARIO(receive_memory)
{
    try_flaws(RECEIVE);
}

SCENARIO(unused_part_of_a_receive)
{
    struct pair *pair = connected_pair(IBV_QPT_RC);
    struct ibv_sge list[] = {sge_in(pair->b.region, RECEIVE_AT, SMALL), {.length = SMALL}};
    MUST(post_receive_into(&pair->b, list, 2) == 0 && post(&pair->a, request_for(&pair->a, IBV_WR_SEND, SMALL)) == 0);
    observe_outcome(pair, "a second SGE with a wrong key");
    struct ibv_sge overhanging = sge_in(pair->b.region, REGION_BYTES - SMALL, 2 * SMALL);
    MUST(post_receive_into(&pair->b, &overhanging, 1) == 0);
    MUST(post(&pair->a, request_for(&pair->a, IBV_WR_SEND, SMALL)) == 0);
    observe_outcome(pair, "an SGE that ends after its region");
}

/* Only the last packet needs the receive, so the message is broken off when most of it has been stored. */
SCENARIO(long_uc_write_without_a_receive)
{
    struct pair *pair = connected_pair(IBV_QPT_UC);
    MUST(post(&pair->a, request_for(&pair->a, IBV_WR_RDMA_WRITE_WITH_IMM, THREE_PACKETS)) == 0);
    observe_outcome(pair, "the WRITE");
    MUST(post_receive(&pair->b, SMALL) == 0 && post(&pair->a, request_for(&pair->a, IBV_WR_SEND, SMALL)) == 0);
    observe_outcome(pair, "the next SEND");
}

SCENARIO(both_keys_wrong)
{
    struct pair *pair = connected_pair(IBV_QPT_RC);
    struct request request = request_for(&pair->a, IBV_WR_RDMA_READ, SMALL);
    request.sges[0].lkey ^= 1;
    request.wr.wr.rdma.rkey ^= 1;
    MUST(post(&pair->a, request) == 0);
    observe_outcome(pair, "READ");
}

SCENARIO(qp_without_the_right)
{
    for (size_t t = 0; QP_TYPES[t] != IBV_QPT_UD; t++) {
        for (size_t o = 0; o < COUNT_OF(DATA_OPCODES); o++) {
            enum ibv_wr_opcode opcode = DATA_OPCODES[o];
            for (uint32_t length = 0; length <= SMALL && offers(QP_TYPES[t], opcode); length += SMALL) {
                struct pair *pair = open_pair((struct pair_options){.type = QP_TYPES[t]});
                pair->b.attributes.qp_access_flags = 0;
                connect_pair(pair);
                MUST(post_receive(&pair->b, SMALL) == 0 && post(&pair->a, request_for(&pair->a, opcode, length)) == 0);
                observe_outcome(pair,
                                text("%s %s of %u B", qp_type_name(QP_TYPES[t]), request_opcode_name(opcode), length));
                close_pair(pair);
            }
        }
    }
}

SCENARIO(no_depth)
{
    for (int at_responder = 0; at_responder <= 1; at_responder++) {
        struct pair *pair = open_pair((struct pair_options){.type = IBV_QPT_RC});
        pair->a.attributes.max_rd_atomic = at_responder;
        pair->b.attributes.max_dest_rd_atomic = !at_responder;
        pair->a.held = !at_responder;
        connect_pair(pair);
        MUST(post(&pair->a, request_for(&pair->a, IBV_WR_RDMA_READ, SMALL)) == 0);
        observe_outcome(pair, at_responder ? "max_dest_rd_atomic 0" : "max_rd_atomic 0");
        close_pair(pair);
    }
}

SCENARIO(different_mtus)
{
    static const enum ibv_wr_opcode opcodes[] = {IBV_WR_SEND, IBV_WR_RDMA_WRITE};
    for (size_t t = 0; QP_TYPES[t] != IBV_QPT_UD; t++) {
        for (size_t i = 0; i < 2 * COUNT_OF(opcodes); i++) {
            struct pair *pair = open_pair((struct pair_options){.type = QP_TYPES[t]});
            pair->b.attributes.path_mtu = i % 2 ? IBV_MTU_512 : IBV_MTU_2048;
            connect_pair(pair);
            MUST(post_receive(&pair->b, PART_BYTES) == 0);
            MUST(post(&pair->a, request_for(&pair->a, opcodes[i / 2], THREE_PACKETS)) == 0);
            observe_outcome(pair, text("%s %s to a %s MTU", qp_type_name(QP_TYPES[t]),
                                       request_opcode_name(opcodes[i / 2]), i % 2 ? "smaller" : "larger"));
            close_pair(pair);
        }
    }
}

SCENARIO(dead_peer)
{
    struct pair *pair = open_pair((struct pair_options){.type = IBV_QPT_RC});
    pair->a.attributes.timeout = 10;
    pair->a.attributes.retry_cnt = 1;
    connect_pair(pair);
    move_to(&pair->b, IBV_QPS_ERR);
    struct request two[] = {request_for(&pair->a, IBV_WR_RDMA_WRITE, SMALL), request_for(&pair->a, IBV_WR_SEND, 0)};
    two[0].wr.send_flags = 0;
    MUST(post_list(&pair->a, two, 2, POST_SEND) == 0);
    observe_outcome(pair, "an unsignaled WRITE and a SEND");
}

/* A requester that starts again at the same PSN repeats its request, as it would after a lost response. */
SCENARIO(repeated_request)
{
    static const enum ibv_wr_opcode opcodes[] = {IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD, IBV_WR_RDMA_WRITE};
    for (size_t i = 0; i < 2 * COUNT_OF(opcodes); i++) {
        bool deregisters = i % 2;
        struct pair *pair = connected_pair(IBV_QPT_RC);
        struct ibv_mr *target = ibv_reg_mr(pair->pd, pair->b.region->addr, REGION_BYTES, FULL_ACCESS);
        MUST(target);
        struct request request = request_for(&pair->a, opcodes[i / 2], THREE_PACKETS);
        aim(&request, address_in(target, REMOTE_AT), target->rkey);
        char subject[64];
        strcpy(subject, text("%s%s", request_opcode_name(opcodes[i / 2]), deregisters ? ", deregistered" : ""));
        MUST(post(&pair->a, request) == 0);
        observe_outcome(pair, text("%s, first", subject));

        MUST(!deregisters || ibv_dereg_mr(target) == 0);
        move_to(&pair->a, IBV_QPS_RESET);
        raise_qp(pair->a.qp, pair->a.attributes, IBV_QPS_RTS);
        pair->a.held = true;
        request.sges[0].addr += sizeof(uint64_t);
        MUST(post(&pair->a, request) == 0);
        let_device_work();
        observe_outcome(pair, text("%s, again", subject));
        MUST(deregisters || ibv_dereg_mr(target) == 0);
        close_pair(pair);
    }
}
