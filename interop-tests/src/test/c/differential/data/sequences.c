/*
 * Random sequences of posts and polls: sequences [seed=N] [sequences=N]. Each has its own seed, which its subjects
 * start with, so `seed=THAT sequences=1` repeats it alone.
 *
 * Nothing may depend on timing. So each request of a list has memory of its own, a flawed one goes alone, and the
 * pair comes to rest before the next step.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/flaws.h"

enum { STEPS = 8, LONGEST_LIST = 3, MOST_RECEIVES = 3, SLOT_BYTES = 2688, LONGEST_MESSAGE = 2560, GAP = 8 };

struct sequence {
    struct pair *pair;
    /* Receives that each end has posted and no message has been sent for. */
    int spare_receives[2];
    char subject[256];
};

static uint32_t below(uint32_t limit)
{
    return lrand48() % limit;
}

static bool one_in(uint32_t chances)
{
    return below(chances) == 0;
}

/* Mostly at the edge of a packet or of the inline data. */
static uint32_t any_length(void)
{
    static const uint32_t edges[] = {1, MOST_INLINE - 1, 256, 512, 1024, 2048};
    return one_in(3) ? below(LONGEST_MESSAGE) : edges[below(COUNT_OF(edges))] - 1 + below(3);
}

/* Cuts the first SGE into up to `most`, some perhaps empty, with gaps between them. */
static int cut_up(struct ibv_sge *sges, int most)
{
    int count = 1 + below(most);
    for (int i = 1; i < count; i++) {
        uint32_t kept = below(sges[i - 1].length + 1);
        sges[i] = (struct ibv_sge){sges[i - 1].addr + kept + GAP, sges[i - 1].length - kept, sges[0].lkey};
        sges[i - 1].length = kept;
    }
    return count;
}

static struct ibv_sge next_receive(const struct end *end, uint32_t length)
{
    return sge_in(end->region, RECEIVE_AT + end->receives_posted % (2 * MOST_RECEIVES) * SLOT_BYTES + below(GAP),
                  length);
}

static enum ibv_wr_opcode any_opcode(enum ibv_qp_type type)
{
    for (;;) {
        enum ibv_wr_opcode opcode = DATA_OPCODES[below(COUNT_OF(DATA_OPCODES))];
        if (offers(type, opcode))
            return opcode;
    }
}

static struct request plain_request(const struct end *from, enum ibv_wr_opcode opcode, uint32_t length, int slot)
{
    struct request request = request_for(from, opcode, length);
    request.sges[0].addr += slot * SLOT_BYTES + below(GAP);
    /* Atomics share the first word, as they run in order. */
    if (!from->address && !is_atomic(opcode))
        request.wr.wr.rdma.remote_addr += GAP + slot * SLOT_BYTES + below(GAP);
    return request;
}

static struct request any_request(const struct end *from, int slot, enum posting_call call)
{
    enum ibv_wr_opcode opcode = any_opcode(from->qp->qp_type);
    struct request request = plain_request(from, opcode, any_length(), slot);
    bool may_be_inline = opcode != IBV_WR_RDMA_READ && !is_atomic(opcode) && request.sges[0].length <= MOST_INLINE;
    /* ibv_wr_set_sge_list of rdma-core 44 takes every SGE to be as long as the first, so it gets no list. */
    if (may_be_inline && one_in(2))
        request.wr.send_flags |= IBV_SEND_INLINE;
    else if (call == POST_SEND)
        request.wr.num_sge = cut_up(request.sges, MOST_SGES);
    request.wr.send_flags |= one_in(4) ? IBV_SEND_FENCE : 0;
    request.wr.send_flags |= one_in(4) ? IBV_SEND_SOLICITED : 0;
    request.wr.send_flags &= one_in(3) ? ~IBV_SEND_SIGNALED : ~0;
    return request;
}

static void observe_request(const struct sequence *sequence, int slot, const struct request *request)
{
    char lengths[64] = "";
    for (int i = 0; i < request->wr.num_sge; i++)
        snprintf(lengths + strlen(lengths), sizeof lengths - strlen(lengths), " %u", request->sges[i].length);
    observe(text("%s: request %d", sequence->subject, slot), "%s, flags %#x, SGEs of%s",
            request_opcode_name(request->wr.opcode), request->wr.send_flags, lengths);
}

static void supply_receives(struct end *end, int *spare)
{
    /* Not on UC, where Linux may never recover: see long_uc_write_without_a_receive in faults.c. */
    bool runs_short = end->qp->qp_type != IBV_QPT_UC && one_in(8);
    for (int wanted = runs_short ? below(MOST_RECEIVES) : MOST_RECEIVES; *spare < wanted; ++*spare) {
        struct ibv_sge sges[MOST_SGES] = {next_receive(end, LONGEST_MESSAGE)};
        int count = cut_up(sges, MOST_SGES - 1);
        MUST(post_receive_into(end, sges, count) == 0);
    }
}

static bool post_sound_list(struct sequence *sequence, struct end *from)
{
    int *spare = &sequence->spare_receives[from->peer == &sequence->pair->b];
    supply_receives(from->peer, spare);
    struct request list[LONGEST_LIST];
    enum posting_call call = one_in(3) ? WR_CALLS : POST_SEND;
    int count = 1 + below(LONGEST_LIST);
    for (int i = 0; i < count; i++) {
        list[i] = any_request(from, i, call);
        list[i].wr.send_flags |= i == count - 1 ? IBV_SEND_SIGNALED : 0;
        *spare -= takes_receive(list[i].wr.opcode) && *spare > 0;
        observe_request(sequence, i, &list[i]);
    }
    observe_error(text("%s: post", sequence->subject), post_list(from, list, count, call));
    return observe_outcome(sequence->pair, sequence->subject);
}

static void reconnect(struct sequence *sequence)
{
    static const uint32_t first_psns[] = {0, 0x7FFFFE, 0xFFFFFD};
    struct pair *pair = sequence->pair;
    move_to(&pair->a, IBV_QPS_RESET);
    move_to(&pair->b, IBV_QPS_RESET);
    memset(sequence->spare_receives, 0, sizeof sequence->spare_receives);
    pair->a.attributes.path_mtu = pair->b.attributes.path_mtu = IBV_MTU_256 + below(4);
    for (int i = 0; i < 2; i++) {
        struct end *end = i ? &pair->a : &pair->b;
        end->attributes.sq_psn = end->peer->attributes.rq_psn = first_psns[below(COUNT_OF(first_psns))];
    }
    connect_pair(pair);
}

/* The subject is like those of faults.c, so one row of the table of differences serves both. */
static void post_flawed(struct sequence *sequence)
{
    struct pair *pair = sequence->pair;
    const struct flaw *flaw;
    enum ibv_wr_opcode opcode;
    do {
        flaw = &FLAWS[below(COUNT_OF(FLAWS))];
        opcode = any_opcode(pair->a.qp->qp_type);
    } while (!applies_to(flaw, opcode));
    uint32_t length = 2 + any_length();
    struct request request = plain_request(&pair->a, opcode, length, 0);
    struct ibv_sge receive = next_receive(&pair->b, length);
    struct ibv_mr *extra = spoil(flaw, &request, &receive);
    MUST(post_receive_into(&pair->b, &receive, 1) == 0);
    MUST(post_list(&pair->a, &request, 1, flaw->fault == MISALIGNED ? WR_CALLS : POST_SEND) == 0);
    observe_outcome(pair, text("%s %s of %u B, %s", sequence->subject, request_opcode_name(opcode),
                               request.sges[0].length, flaw->name));
    MUST(!extra || ibv_dereg_mr(extra) == 0);
}

/* Returns false once the connection has failed. */
static bool take_step(struct sequence *sequence)
{
    struct pair *pair = sequence->pair;
    struct end *end = one_in(2) ? &pair->a : &pair->b;
    if (one_in(12)) {
        move_to(end, IBV_QPS_ERR);
        observe_outcome(pair, text("%s, %s enters ERR", sequence->subject, end->name));
        return false;
    }
    if (one_in(12))
        reconnect(sequence);
    return post_sound_list(sequence, end);
}

static void run_sequence(long seed)
{
    srand48(seed);
    enum ibv_qp_type type = one_in(2) ? IBV_QPT_RC : QP_TYPES[below(COUNT_OF(QP_TYPES))];
    struct sequence sequence = {.pair = open_pair((struct pair_options){.type = type})};
    /* The depths stay for life, as Linux 6.12 overruns its own memory if max_dest_rd_atomic is ever raised. */
    struct pair *pair = sequence.pair;
    pair->a.attributes.max_rd_atomic = pair->b.attributes.max_dest_rd_atomic = 1 << below(3);
    pair->b.attributes.max_rd_atomic = pair->a.attributes.max_dest_rd_atomic = 1 << below(3);
    reconnect(&sequence);
    for (int step = 1; step <= STEPS; step++) {
        snprintf(sequence.subject, sizeof sequence.subject, "%ld.%d %s", seed, step, qp_type_name(type));
        if (step == STEPS) {
            reconnect(&sequence);
            post_flawed(&sequence);
        } else if (!take_step(&sequence)) {
            reconnect(&sequence);
        }
    }
    close_pair(pair);
}

SCENARIO(random_posts)
{
    long first = setting("seed", 1);
    for (long seed = first; seed < first + setting("sequences", 40); seed++)
        run_sequence(seed);
}
