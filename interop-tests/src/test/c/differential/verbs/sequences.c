/*
 * Random sequences of control calls on a few objects of each kind: seed=N sequences=N steps=N. Each call prints its
 * result, and the attributes of a QP or SRQ that it has tried to change.
 *
 * The calls avoid the listed differences of the linux profile. The first scenario also avoids those of the strict one.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "support/control_kit.h"

enum { SLOTS = 3, PAGE = 4096 };

static struct ibv_context *context;
static struct ibv_pd *pds[SLOTS];
static struct ibv_mr *mrs[SLOTS];
static struct ibv_mw *mws[SLOTS];
static struct ibv_ah *ahs[SLOTS];
static struct ibv_comp_channel *channels[SLOTS];
static struct ibv_cq *cqs[SLOTS];
static struct ibv_srq *srqs[SLOTS];
static struct ibv_qp *qps[SLOTS];

/* Linux 6.12.95 writes past a QP's responder slots, and may crash, if max_dest_rd_atomic is ever raised. */
static int deepest[SLOTS];

static const char *const groups[] = {"ff0e::1", "::ffff:239.1.2.3", IPV6_ADDRESS};
static _Alignas(PAGE) char memory[PAGE];
static unsigned short random_state[3];
static bool lenient;

static int below(int bound)
{
    return nrand48(random_state) % bound;
}

static bool one_in(int odds)
{
    return below(odds) == 0;
}

#define ONE_OF(...) ((const int[]){__VA_ARGS__}[below(COUNT_OF(((const int[]){__VA_ARGS__})))])

/* Each move returns what it saw, or NULL if the objects that it needs do not exist. */
static const char *created(const char *kind, const void *object)
{
    return text("create %s: %s", kind, error_name(error_of(object)));
}

#define DESTROY(kind, call, slot)                                                                                      \
    ({                                                                                                                 \
        int error = call(slot);                                                                                        \
        slot = error ? slot : NULL;                                                                                    \
        text("destroy " kind ": %s", error_name(error));                                                               \
    })

static const char *toggle_pd(int i)
{
    return pds[i] ? DESTROY("PD", ibv_dealloc_pd, pds[i]) : created("PD", pds[i] = ibv_alloc_pd(context));
}

static const char *toggle_channel(int i)
{
    if (channels[i])
        return DESTROY("channel", ibv_destroy_comp_channel, channels[i]);
    return created("channel", channels[i] = ibv_create_comp_channel(context));
}

static const char *toggle_mr(int i)
{
    struct ibv_pd *pd = pds[below(SLOTS)];
    unsigned access = below(32);
    if (mrs[i])
        return DESTROY("MR", ibv_dereg_mr, mrs[i]);
    return pd ? created(text("MR with access %#x", access), mrs[i] = ibv_reg_mr(pd, memory, PAGE, access)) : NULL;
}

static const char *toggle_mw(int i)
{
    struct ibv_pd *pd = pds[below(SLOTS)];
    if (mws[i])
        return DESTROY("MW", ibv_dealloc_mw, mws[i]);
    return pd ? created("MW", mws[i] = ibv_alloc_mw(pd, below(4))) : NULL;
}

static struct ibv_ah_attr random_path(void)
{
    struct ibv_ah_attr path = path_to_self(context, below(3));
    path.grh.sgid_index = one_in(8) ? below(5) : path.grh.sgid_index;
    path.grh.traffic_class = below(256);
    path.grh.hop_limit = below(256);
    path.grh.flow_label = below(4);
    path.sl = lenient ? below(16) : 0;
    path.is_global = !one_in(30);
    path.port_num = one_in(30) ? below(3) : PORT;
    return path;
}

static const char *toggle_ah(int i)
{
    struct ibv_pd *pd = pds[below(SLOTS)];
    struct ibv_ah_attr path = random_path();
    if (ahs[i])
        return DESTROY("AH", ibv_destroy_ah, ahs[i]);
    return pd ? created("AH", ahs[i] = ibv_create_ah(pd, &path)) : NULL;
}

static const char *toggle_cq(int i)
{
    int entries = below(40);
    if (cqs[i])
        return DESTROY("CQ", ibv_destroy_cq, cqs[i]);
    cqs[i] = ibv_create_cq(context, entries, NULL, channels[below(SLOTS)], 0);
    return created(text("CQ of %d", cqs[i] ? cqs[i]->cqe : entries), cqs[i]);
}

static const char *change_cq(int i)
{
    if (!cqs[i])
        return NULL;
    int error = one_in(2) ? ibv_resize_cq(cqs[i], below(40) - 1) : ibv_req_notify_cq(cqs[i], below(2));
    return text("change CQ: %s, %d entries", error_name(error), cqs[i]->cqe);
}

static const char *toggle_srq(int i)
{
    struct ibv_pd *pd = pds[below(SLOTS)];
    struct ibv_srq_init_attr wanted = {0};
    wanted.attr.max_wr = below(20);
    wanted.attr.max_sge = ONE_OF(0, 1, 4, 27, 33);
    wanted.attr.srq_limit = lenient ? below(20) : 0;
    if (srqs[i])
        return DESTROY("SRQ", ibv_destroy_srq, srqs[i]);
    return pd ? created("SRQ", srqs[i] = ibv_create_srq(pd, &wanted)) : NULL;
}

static const char *change_srq(int i)
{
    struct ibv_srq_attr wanted = {0}, now;
    int mask = below(lenient ? 4 : 3), posted = 0;
    wanted.max_wr = below(20);
    wanted.srq_limit = below(20);
    if (!srqs[i])
        return NULL;
    for (int more = below(5); more > 0; more--)
        posted += post_shared_receive(srqs[i], 0) == 0;
    int error = ibv_modify_srq(srqs[i], &wanted, mask);
    MUST(ibv_query_srq(srqs[i], &now) == 0);
    return text("post %d and change SRQ by %d to %u, limit %u: %s, %u, limit %u", posted, mask, wanted.max_wr,
                wanted.srq_limit, error_name(error), now.max_wr, now.srq_limit);
}

static const char *toggle_qp(int i)
{
    if (qps[i])
        return one_in(4) ? DESTROY("QP", ibv_destroy_qp, qps[i]) : NULL;
    struct ibv_pd *pd = pds[below(SLOTS)];
    struct ibv_qp_init_attr wanted = {.qp_type = ONE_OF(IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD)};
    struct ibv_qp_cap *cap = &wanted.cap;
    wanted.send_cq = cqs[below(SLOTS)];
    wanted.recv_cq = cqs[below(SLOTS)];
    wanted.srq = srqs[below(SLOTS)];
    cap->max_send_wr = below(20);
    cap->max_recv_wr = below(20);
    cap->max_send_sge = below(35);
    cap->max_recv_sge = below(35);
    cap->max_inline_data = below(513);
    if (!pd || !wanted.send_cq || !wanted.recv_cq)
        return NULL;
    qps[i] = ibv_create_qp(pd, &wanted);
    deepest[i] = UINT8_MAX;
    return created(text("%s QP with %u+%u requests, %u+%u SGEs, %u inline", qp_type_name(wanted.qp_type),
                        cap->max_send_wr, cap->max_recv_wr, cap->max_send_sge, cap->max_recv_sge, cap->max_inline_data),
                   qps[i]);
}

static struct ibv_qp_attr random_attributes(enum ibv_qp_state state)
{
    struct ibv_qp_attr values = {.cur_qp_state = state, .ah_attr = random_path()};
    values.alt_ah_attr = path_to_self(context, IPV4_GID);
    values.port_num = one_in(20) ? below(3) : PORT;
    values.pkey_index = lenient && one_in(10) ? below(4) : 0;
    values.qkey = below(1 << 30);
    values.qp_access_flags = below(one_in(10) ? 1 << 11 : 16);
    values.path_mtu = 1 + below(one_in(10) ? 7 : 5);
    values.path_mig_state = below(3);
    values.dest_qp_num = 0xF00000 + below(one_in(5) ? 1 << 30 : 16);
    values.rq_psn = below(1 << 25);
    values.sq_psn = below(1 << 25);
    values.max_rd_atomic = lenient ? below(140) : ONE_OF(0, 1, 2, 16, 128, 129);
    values.max_dest_rd_atomic = lenient ? below(129) : ONE_OF(0, 1, 2, 16, 128);
    values.min_rnr_timer = below(36);
    values.timeout = below(34);
    values.retry_cnt = below(10);
    values.rnr_retry = below(10);
    values.en_sqd_async_notify = below(2);
    return values;
}

static const char *change_qp(int i)
{
    struct ibv_qp *qp = qps[i];
    if (!qp)
        return NULL;
    enum ibv_qp_state from = state_of(qp);
    struct ibv_qp_attr values = random_attributes(from);
    int onward = from == IBV_QPS_ERR ? IBV_QPS_RESET : from == IBV_QPS_SQD ? IBV_QPS_RTS : (int)from + 1;
    values.qp_state = ONE_OF(onward, onward, onward, onward, from, from, -1);
    values.qp_state = (int)values.qp_state < 0 ? (enum ibv_qp_state)below(8) : values.qp_state;
    int mask = values.qp_state == from + 1 ? required_mask(qp->qp_type, values.qp_state) : IBV_QP_STATE;
    while (one_in(2))
        mask ^= mask_bits[below(MASK_BITS)].bit;
    mask &= lenient && one_in(6) ? ~IBV_QP_STATE : ~0;
    if (!lenient && qp->qp_type == IBV_QPT_UC && from == IBV_QPS_SQD)
        mask &= ~IBV_QP_AV;

    values.max_dest_rd_atomic = MIN(values.max_dest_rd_atomic, deepest[i]);
    int error = ibv_modify_qp(qp, &values, mask);
    if (!error && (mask & IBV_QP_MAX_DEST_RD_ATOMIC))
        deepest[i] = values.max_dest_rd_atomic;
    await_drained(qp);
    /* The profiles differ in what a reset forgets, and in the path MTU of a UD QP. */
    bool whole = lenient || (state_of(qp) == IBV_QPS_RTS && qp->qp_type != IBV_QPT_UD);
    return text("%s from %s to %s by %#x: %s, %s", qp_type_name(qp->qp_type), state_name(from),
                state_name(values.qp_state), mask, error_name(error),
                whole ? describe_qp(qp) : state_name(state_of(qp)));
}

static const char *change_membership(int i)
{
    union ibv_gid group = parse_gid(groups[below(COUNT_OF(groups))]);
    bool attaches = one_in(3);
    if (!qps[i])
        return NULL;
    int error = (attaches ? ibv_attach_mcast : ibv_detach_mcast)(qps[i], &group, 0);
    return text("%s %s: %s", attaches ? "attach to" : "detach from", gid_text(group), error_name(error));
}

static const char *(*const moves[])(int) = {
    toggle_pd, toggle_channel, toggle_mr, toggle_mw, toggle_ah, toggle_cq, change_cq, toggle_srq, change_srq,
    toggle_qp, toggle_qp,      change_qp, change_qp, change_qp, change_qp, change_qp, change_qp,  change_membership,
};

#define DESTROY_ALL(call, slots)                                                                                       \
    for (int i = 0; i < SLOTS; slots[i++] = NULL)                                                                      \
    MUST(!slots[i] || call(slots[i]) == 0)

static int detach_and_destroy(struct ibv_qp *qp)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        union ibv_gid group = parse_gid(groups[i]);
        ibv_detach_mcast(qp, &group, 0);
    }
    return ibv_destroy_qp(qp);
}

/* No refused call may have left anything that keeps an object busy. */
static void destroy_everything(void)
{
    DESTROY_ALL(detach_and_destroy, qps);
    DESTROY_ALL(ibv_destroy_srq, srqs);
    DESTROY_ALL(ibv_destroy_cq, cqs);
    DESTROY_ALL(ibv_destroy_comp_channel, channels);
    DESTROY_ALL(ibv_destroy_ah, ahs);
    DESTROY_ALL(ibv_dealloc_mw, mws);
    DESTROY_ALL(ibv_dereg_mr, mrs);
    DESTROY_ALL(ibv_dealloc_pd, pds);
}

static void run_sequences(void)
{
    context = open_device();
    for (long seed = setting("seed", 1); seed < setting("seed", 1) + setting("sequences", 4); seed++) {
        random_state[0] = 0x330E;
        random_state[1] = seed;
        random_state[2] = seed >> 16;
        for (int step = 0; step < setting("steps", 300);) {
            int slot = below(SLOTS);
            const char *seen = moves[below(COUNT_OF(moves))](slot);
            if (seen)
                observe(text("seed %ld, step %d, slot %d", seed, step++, slot), "%s", seen);
        }
        destroy_everything();
    }
}

SCENARIO(calls)
{
    run_sequences();
}

SCENARIO(lenient_calls)
{
    lenient = true;
    run_sequences();
}
