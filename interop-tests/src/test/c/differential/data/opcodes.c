/* Every opcode on every kind of QP: through both ways of posting, in each state, and in many sizes and shapes. */
#include <string.h>

#include "support/pair.h"

enum { SMALL = 40, THREE_PACKETS = 2 * MTU + 100 };

typedef void try_opcode(enum ibv_qp_type type, enum ibv_wr_opcode opcode, const char *name);

static void for_each_offered_opcode(try_opcode *try)
{
    for (size_t t = 0; t < COUNT_OF(QP_TYPES); t++) {
        for (size_t o = 0; o < COUNT_OF(DATA_OPCODES); o++) {
            char name[64];
            strcpy(name, text("%s %s", qp_type_name(QP_TYPES[t]), request_opcode_name(DATA_OPCODES[o])));
            if (offers(QP_TYPES[t], DATA_OPCODES[o]))
                try(QP_TYPES[t], DATA_OPCODES[o], name);
        }
    }
}

static void run(struct pair *pair, struct request request, enum posting_call call, const char *subject)
{
    observe_error(text("%s: post", subject), post_list(&pair->a, &request, 1, call));
    observe_outcome(pair, subject);
}

static void run_with_receive(struct pair *pair, struct request request, enum posting_call call, const char *subject)
{
    if (takes_receive(request.wr.opcode))
        MUST(post_receive(&pair->b, PART_BYTES) == 0);
    run(pair, request, call, subject);
}

static void try_lengths(enum ibv_qp_type type, enum ibv_wr_opcode opcode, const char *name)
{
    static const uint32_t lengths[] = {0, 1, MTU - 1, MTU, MTU + 1, 2 * MTU, DATAGRAM_MTU, DATAGRAM_MTU + 1};
    struct pair *pair = connected_pair(type);
    for (size_t i = 0; i < (is_atomic(opcode) ? 1 : COUNT_OF(lengths)); i++) {
        for (enum posting_call call = POST_SEND; call <= WR_CALLS; call++) {
            struct request request = request_for(&pair->a, opcode, lengths[i]);
            request.sges[0].addr += 2 * i + call;
            run_with_receive(pair, request, call,
                             text("%s of %u B by %s", name, request.sges[0].length, posting_call_name(call)));
        }
    }
    close_pair(pair);
}

SCENARIO(lengths)
{
    for_each_offered_opcode(try_lengths);
}

/* No key is looked at for a range without bytes. */
static void try_empty(enum ibv_qp_type type, enum ibv_wr_opcode opcode, const char *name)
{
    struct pair *pair = connected_pair(type);
    struct request request = request_for(&pair->a, opcode, 0);
    request.sges[0] = (struct ibv_sge){0};
    if (type != IBV_QPT_UD)
        aim(&request, 0, 0);
    for (request.wr.num_sge = 0; request.wr.num_sge <= 1; request.wr.num_sge++) {
        MUST(post_receive_into(&pair->b, NULL, 0) == 0);
        run(pair, request, POST_SEND, text("%s with %d SGEs", name, request.wr.num_sge));
    }
    close_pair(pair);
}

SCENARIO(empty_without_keys)
{
    for_each_offered_opcode(try_empty);
}

/* Cuts a range into pieces of 3, 0, 1 and all remaining bytes, which lie in reverse order with gaps between them. */
static void cut_up(struct ibv_sge *sges, struct ibv_sge whole)
{
    sges[0] = (struct ibv_sge){whole.addr + whole.length + 20, 3, whole.lkey};
    sges[1] = (struct ibv_sge){0};
    sges[2] = (struct ibv_sge){whole.addr + whole.length + 10, 1, whole.lkey};
    sges[3] = (struct ibv_sge){whole.addr, whole.length - 4, whole.lkey};
}

/* ibv_wr_set_sge_list of rdma-core 44 takes every SGE to be as long as the first. */
static void cut_evenly(struct ibv_sge *sges, struct ibv_sge whole)
{
    uint32_t length = whole.length / MOST_SGES;
    for (int i = 0; i < MOST_SGES; i++)
        sges[i] = (struct ibv_sge){whole.addr + (MOST_SGES - i) * (length + 1), length, whole.lkey};
}

static void try_sge_lists(enum ibv_qp_type type, enum ibv_wr_opcode opcode, const char *name)
{
    struct pair *pair = connected_pair(type);
    for (enum posting_call call = POST_SEND; call <= WR_CALLS; call++) {
        struct request request = request_for(&pair->a, opcode, THREE_PACKETS);
        (call == POST_SEND ? cut_up : cut_evenly)(request.sges, request.sges[0]);
        struct ibv_sge receive[MOST_SGES];
        cut_up(receive, sge_in(pair->b.region, RECEIVE_AT + call, THREE_PACKETS + 3));
        MUST(post_receive_into(&pair->b, receive + (type == IBV_QPT_UD), MOST_SGES - (type == IBV_QPT_UD)) == 0);
        for (request.wr.num_sge = MOST_SGES; request.wr.num_sge <= MOST_SGES + 1; request.wr.num_sge++)
            run(pair, request, call, text("%s with %d SGEs by %s", name, request.wr.num_sge, posting_call_name(call)));
    }
    close_pair(pair);
}

SCENARIO(sge_lists)
{
    for_each_offered_opcode(try_sge_lists);
}

static void try_inline(enum ibv_qp_type type, enum ibv_wr_opcode opcode, const char *name)
{
    static const uint32_t lengths[] = {0, 1, MOST_INLINE, MOST_INLINE + 1};
    if (opcode == IBV_WR_RDMA_READ || is_atomic(opcode))
        return;
    struct pair *pair = connected_pair(type);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        for (enum posting_call call = POST_SEND; call <= WR_CALLS; call++) {
            struct request request = request_for(&pair->a, opcode, lengths[i]);
            request.wr.send_flags |= IBV_SEND_INLINE;
            request.sges[0].addr += 2 * i + call;
            request.sges[0].lkey = 0;
            run_with_receive(pair, request, call, text("%s of %u B by %s", name, lengths[i], posting_call_name(call)));
        }
    }
    struct request gathered = request_for(&pair->a, opcode, SMALL);
    gathered.wr.send_flags |= IBV_SEND_INLINE;
    gathered.wr.num_sge = MOST_SGES;
    cut_up(gathered.sges, gathered.sges[0]);
    run_with_receive(pair, gathered, POST_SEND, text("%s from a list", name));
    close_pair(pair);
}

SCENARIO(inline_data)
{
    for_each_offered_opcode(try_inline);
}

static void try_states(enum ibv_qp_type type, enum ibv_wr_opcode opcode, const char *name)
{
    static const enum ibv_qp_state states[] = {IBV_QPS_RESET, IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_SQD, IBV_QPS_ERR};
    for (size_t i = 0; i < 2 * COUNT_OF(states); i++) {
        struct pair *pair = open_pair((struct pair_options){.type = type});
        struct end *unready = i % 2 ? &pair->b : &pair->a;
        enum ibv_qp_state state = states[i / 2];
        raise_qp(unready->peer->qp, unready->peer->attributes, IBV_QPS_RTS);
        raise_qp(unready->qp, unready->attributes, state > IBV_QPS_RTS ? IBV_QPS_RTS : state);
        char subject[128];
        strcpy(subject, text("%s %s %s", name, unready == &pair->a ? "from" : "to", state_name(state)));
        observe_error(text("%s: post a receive", subject), post_receive(&pair->b, SMALL));
        if (state > IBV_QPS_RTS) {
            move_to(unready, state);
            let_device_work();
        }
        run(pair, request_for(&pair->a, opcode, SMALL), (opcode + i / 2) % 2 ? WR_CALLS : POST_SEND, subject);
        close_pair(pair);
    }
}

SCENARIO(states)
{
    for_each_offered_opcode(try_states);
}

/* The stock provider queues the request before the device refuses the call. */
SCENARIO(refused_before_rts)
{
    struct pair *pair = open_pair((struct pair_options){.type = IBV_QPT_RC});
    raise_qp(pair->b.qp, pair->b.attributes, IBV_QPS_RTS);
    raise_qp(pair->a.qp, pair->a.attributes, IBV_QPS_RTR);
    run(pair, request_for(&pair->a, IBV_WR_RDMA_WRITE, 2 * SMALL), POST_SEND, "in RTR");
    MUST(step_qp(pair->a.qp, pair->a.attributes, IBV_QPS_RTS) == 0);
    run(pair, request_for(&pair->a, IBV_WR_RDMA_WRITE, SMALL), POST_SEND, "the next post");
}

SCENARIO(not_offered)
{
    static const enum ibv_wr_opcode opcodes[] = {
        IBV_WR_RDMA_WRITE,           IBV_WR_RDMA_WRITE_WITH_IMM, IBV_WR_RDMA_READ, IBV_WR_ATOMIC_CMP_AND_SWP,
        IBV_WR_ATOMIC_FETCH_AND_ADD, IBV_WR_SEND_WITH_INV,       IBV_WR_LOCAL_INV, IBV_WR_TSO,
    };
    for (size_t t = 0; t < COUNT_OF(QP_TYPES); t++) {
        for (size_t o = 0; o < COUNT_OF(opcodes); o++) {
            if (offers(QP_TYPES[t], opcodes[o]) && opcodes[o] != IBV_WR_TSO)
                continue;
            struct pair *pair = connected_pair(QP_TYPES[t]);
            run_with_receive(pair, request_for(&pair->a, opcodes[o], SMALL), POST_SEND,
                             text("%s %s", qp_type_name(QP_TYPES[t]), request_opcode_name(opcodes[o])));
            close_pair(pair);
        }
    }
}

SCENARIO(atomic_results)
{
    static const uint32_t lengths[] = {0, 4, 8, 16};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        for (enum posting_call call = POST_SEND; call <= WR_CALLS; call++) {
            struct pair *pair = connected_pair(IBV_QPT_RC);
            struct request request = request_for(&pair->a, IBV_WR_ATOMIC_FETCH_AND_ADD, 0);
            request.sges[0].length = lengths[i];
            run(pair, request, call, text("room for %u B by %s", lengths[i], posting_call_name(call)));
            close_pair(pair);
        }
    }
    struct pair *pair = connected_pair(IBV_QPT_RC);
    struct request mismatch = request_for(&pair->a, IBV_WR_ATOMIC_CMP_AND_SWP, 0);
    mismatch.wr.wr.atomic.compare_add++;
    run(pair, mismatch, POST_SEND, "a comparison that fails");
    struct request wraps = request_for(&pair->a, IBV_WR_ATOMIC_FETCH_AND_ADD, 0);
    wraps.wr.wr.atomic.compare_add = UINT64_MAX;
    wraps.sges[0].addr++;
    run(pair, wraps, POST_SEND, "a sum that wraps, into an odd address");
}

SCENARIO(atomic_write)
{
    static const struct {
        const char *name;
        size_t offset;
        uint32_t key_change;
    } cases[] = {{"sound", REMOTE_AT, 0},
                 {"remote word misaligned", REMOTE_AT + 4, 0},
                 {"remote range ends late", REGION_BYTES, 0},
                 {"remote key wrong", REMOTE_AT, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pair *pair = connected_pair(IBV_QPT_RC);
        struct request request = request_for(&pair->a, IBV_WR_ATOMIC_WRITE, sizeof(uint64_t));
        aim(&request, address_in(pair->b.region, cases[i].offset), pair->b.region->rkey ^ cases[i].key_change);
        run(pair, request, WR_CALLS, cases[i].name);
        close_pair(pair);
    }
}

/* The man page allows inline data only for a SEND or WRITE. */
SCENARIO(inline_read)
{
    struct pair *pair = connected_pair(IBV_QPT_RC);
    struct request request = request_for(&pair->a, IBV_WR_RDMA_READ, SMALL);
    request.wr.send_flags |= IBV_SEND_INLINE;
    run(pair, request, POST_SEND, "READ");
}

/* One byte more than a message may have. No region is that long either. */
SCENARIO(oversized)
{
    static const enum ibv_wr_opcode opcodes[] = {IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        struct pair *pair = connected_pair(IBV_QPT_RC);
        struct request request = request_for(&pair->a, opcodes[i], (1U << 31) + 1);
        run(pair, request, POST_SEND, request_opcode_name(opcodes[i]));
        close_pair(pair);
    }
}
