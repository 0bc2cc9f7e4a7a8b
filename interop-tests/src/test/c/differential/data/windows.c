/* Memory windows: binding them, using them, and the ways in which their keys end. */
#include <string.h>

#include "support/pair.h"

enum { SMALL = 40, WINDOW_BYTES = 256, TAG = 0x5A };

/* A window that b binds to its own region, for a to use. */
struct lease {
    struct pair *pair;
    struct ibv_mw *window;
    struct ibv_mw_bind_info binding;
    uint32_t key;
};

static struct lease open_lease(enum ibv_qp_type type, enum ibv_mw_type window_type)
{
    struct pair *pair = connected_pair(type);
    struct lease lease = {
        .pair = pair,
        .window = ibv_alloc_mw(pair->pd, window_type),
        .binding = {pair->b.region, address_in(pair->b.region, REMOTE_AT), WINDOW_BYTES, REMOTE_ACCESS},
    };
    MUST(lease.window);
    lease.key = (lease.window->rkey & ~0xFFU) | TAG;
    return lease;
}

static void close_lease(struct lease *lease)
{
    MUST(!lease->window || ibv_dealloc_mw(lease->window) == 0);
    close_pair(lease->pair);
}

static int bind_through(struct end *end, struct lease *lease, enum posting_call call)
{
    if (lease->window->type == IBV_MW_TYPE_2) {
        struct request request = {.wr = {.opcode = IBV_WR_BIND_MW,
                                         .send_flags = IBV_SEND_SIGNALED,
                                         .bind_mw = {lease->window, lease->key, lease->binding}}};
        int error = post_list(end, &request, 1, call);
        lease->window->rkey = lease->key;
        return error;
    }
    struct ibv_mw_bind bind = {++end->sends_posted, IBV_SEND_SIGNALED, lease->binding};
    end->is_answered = true;
    int error = ibv_bind_mw(end->qp, lease->window, &bind);
    end->last_signaled = error ? end->last_signaled : bind.wr_id;
    lease->key = lease->window->rkey;
    return error;
}

static bool observe_bind(struct lease *lease, const char *subject)
{
    int error = bind_through(&lease->pair->b, lease, POST_SEND);
    observe_error(text("%s: post", subject), error);
    return observe_outcome(lease->pair, subject) && !error;
}

static struct lease bound_lease(enum ibv_mw_type window_type)
{
    struct lease lease = open_lease(IBV_QPT_RC, window_type);
    struct ibv_wc completion;
    MUST(bind_through(&lease.pair->b, &lease, WR_CALLS) == 0);
    MUST(await_completion(lease.pair->b.send_cq, &completion) && completion.status == IBV_WC_SUCCESS);
    lease.pair->b.last_send_completed = completion.wr_id;
    return lease;
}

static void use_at(struct lease *lease, enum ibv_wr_opcode opcode, uint64_t address, const char *subject)
{
    struct request request = request_for(&lease->pair->a, opcode, SMALL);
    aim(&request, address, lease->key);
    MUST(post(&lease->pair->a, request) == 0);
    observe_outcome(lease->pair, subject);
}

static void use(struct lease *lease, enum ibv_wr_opcode opcode, const char *subject)
{
    use_at(lease, opcode, address_in(lease->pair->b.region, REMOTE_AT), subject);
}

static void invalidate(struct pair *pair, enum ibv_wr_opcode opcode, uint32_t key, const char *subject)
{
    struct end *from = opcode == IBV_WR_LOCAL_INV ? &pair->b : &pair->a;
    struct request request = request_for(from, opcode, SMALL);
    request.wr.invalidate_rkey = key;
    request.wr.num_sge = opcode != IBV_WR_LOCAL_INV;
    MUST(opcode == IBV_WR_LOCAL_INV || post_receive(&pair->b, SMALL) == 0);
    MUST(post(from, request) == 0);
    observe_outcome(pair, subject);
}

static const enum ibv_wr_opcode USES[] = {IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD};
static const enum ibv_wr_opcode INVALIDATIONS[] = {IBV_WR_LOCAL_INV, IBV_WR_SEND_WITH_INV};

#define FOR_EACH_TYPE(type) for (enum ibv_mw_type type = IBV_MW_TYPE_1; type <= IBV_MW_TYPE_2; type++)

SCENARIO(sound)
{
    FOR_EACH_TYPE(type)
    {
        for (size_t t = 0; QP_TYPES[t] != IBV_QPT_UD; t++) {
            const char *service = qp_type_name(QP_TYPES[t]);
            struct lease lease = open_lease(QP_TYPES[t], type);
            observe_bind(&lease, text("%s type %d bind", service, type));
            for (size_t o = 0; o < COUNT_OF(USES) && offers(QP_TYPES[t], USES[o]); o++)
                use(&lease, USES[o], text("%s type %d %s", service, type, request_opcode_name(USES[o])));
            close_lease(&lease);
        }
    }
}

SCENARIO(beyond_the_window)
{
    static const int offsets[] = {-1, WINDOW_BYTES - SMALL, WINDOW_BYTES - SMALL + 1};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        struct lease lease = bound_lease(IBV_MW_TYPE_2);
        use_at(&lease, IBV_WR_RDMA_WRITE, lease.binding.addr + offsets[i], text("WRITE at %d", offsets[i]));
        close_lease(&lease);
    }
    for (size_t o = 0; o < COUNT_OF(USES); o++) {
        struct lease lease = open_lease(IBV_QPT_RC, IBV_MW_TYPE_2);
        lease.binding.mw_access_flags = USES[o] == IBV_WR_RDMA_READ ? IBV_ACCESS_REMOTE_WRITE : IBV_ACCESS_REMOTE_READ;
        observe_bind(&lease, text("bind without the right to %s", request_opcode_name(USES[o])));
        use(&lease, USES[o], text("%s without the right", request_opcode_name(USES[o])));
        close_lease(&lease);
    }
}

SCENARIO(zero_based)
{
    FOR_EACH_TYPE(type)
    {
        struct lease lease = open_lease(IBV_QPT_RC, type);
        lease.binding.mw_access_flags |= IBV_ACCESS_ZERO_BASED;
        lease.binding.addr = type == IBV_MW_TYPE_2 ? lease.binding.addr : 0;
        if (observe_bind(&lease, text("type %d bind", type)))
            use_at(&lease, IBV_WR_RDMA_WRITE, sizeof(uint64_t), text("type %d WRITE", type));
        close_lease(&lease);
    }
}

SCENARIO(bad_bindings)
{
    static const struct {
        const char *name;
        int region_access, offset;
        size_t length;
    } cases[] = {
        {"region without MW_BIND", FULL_ACCESS, 0, WINDOW_BYTES},
        {"region without LOCAL_WRITE", IBV_ACCESS_MW_BIND, 0, WINDOW_BYTES},
        {"region without remote rights", IBV_ACCESS_MW_BIND | IBV_ACCESS_LOCAL_WRITE, 0, WINDOW_BYTES},
        {"starts early", FULL_ACCESS | IBV_ACCESS_MW_BIND, -1, WINDOW_BYTES},
        {"ends late", FULL_ACCESS | IBV_ACCESS_MW_BIND, 1, WINDOW_BYTES},
        {"no bytes", FULL_ACCESS | IBV_ACCESS_MW_BIND, 0, 0},
    };
    FOR_EACH_TYPE(type)
    {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            struct lease lease = open_lease(IBV_QPT_RC, type);
            void *start = (char *)lease.pair->b.region->addr + REMOTE_AT;
            MUST(lease.binding.mr = (ibv_reg_mr)(lease.pair->pd, start, WINDOW_BYTES, cases[i].region_access));
            lease.binding.addr += cases[i].offset;
            lease.binding.length = cases[i].length;
            char subject[64];
            strcpy(subject, text("type %d, %s", type, cases[i].name));
            if (observe_bind(&lease, subject))
                use(&lease, IBV_WR_RDMA_WRITE, text("%s, WRITE", subject));
            MUST(ibv_dealloc_mw(lease.window) == 0 && ibv_dereg_mr(lease.binding.mr) == 0);
            close_pair(lease.pair);
        }
    }
}

SCENARIO(bound_again)
{
    FOR_EACH_TYPE(type)
    {
        struct lease lease = bound_lease(type);
        uint32_t old_key = lease.key++;
        if (observe_bind(&lease, text("type %d", type))) {
            use(&lease, IBV_WR_RDMA_WRITE, text("type %d, the new key", type));
            lease.key = old_key;
            use(&lease, IBV_WR_RDMA_WRITE, text("type %d, the old key", type));
        }
        close_lease(&lease);
    }
}

SCENARIO(unbound_or_freed)
{
    FOR_EACH_TYPE(type)
    {
        struct lease lease = open_lease(IBV_QPT_RC, type);
        lease.key = lease.window->rkey;
        use(&lease, IBV_WR_RDMA_WRITE, text("type %d, never bound", type));
        close_lease(&lease);

        lease = bound_lease(type);
        MUST(ibv_dealloc_mw(lease.window) == 0);
        use(&lease, IBV_WR_RDMA_WRITE, text("type %d, deallocated", type));
        close_pair(lease.pair);
    }
}

SCENARIO(through_another_qp)
{
    FOR_EACH_TYPE(type)
    {
        struct lease lease = bound_lease(type);
        struct lease stranger = lease;
        stranger.pair = connected_pair(IBV_QPT_RC);
        use_at(&stranger, IBV_WR_RDMA_READ, lease.binding.addr, text("type %d", type));
        close_pair(stranger.pair);
        close_lease(&lease);
    }
}

SCENARIO(invalidated)
{
    FOR_EACH_TYPE(type)
    {
        for (size_t i = 0; i < COUNT_OF(INVALIDATIONS); i++) {
            const char *how = request_opcode_name(INVALIDATIONS[i]);
            struct lease lease = bound_lease(type);
            invalidate(lease.pair, INVALIDATIONS[i], lease.key, text("type %d %s", type, how));
            if (type == IBV_MW_TYPE_2) {
                lease.key++;
                observe_bind(&lease, text("%s, bound again", how));
                use(&lease, IBV_WR_RDMA_WRITE, text("%s, the new key", how));
                invalidate(lease.pair, INVALIDATIONS[i], lease.key, text("%s, of the new key", how));
                use(&lease, IBV_WR_RDMA_READ, text("%s, then a READ", how));
            }
            close_lease(&lease);
        }
    }
}

/* A window that is not bound is left out: Linux 6.12 follows a null pointer when asked to invalidate one. */
SCENARIO(bad_invalidations)
{
    for (size_t i = 0; i < COUNT_OF(INVALIDATIONS); i++) {
        const char *how = request_opcode_name(INVALIDATIONS[i]);
        struct lease lease = bound_lease(IBV_MW_TYPE_2);
        invalidate(lease.pair, INVALIDATIONS[i], lease.key + 1, text("%s of another tag", how));
        close_lease(&lease);

        struct pair *pair = connected_pair(IBV_QPT_RC);
        invalidate(pair, INVALIDATIONS[i], pair->b.region->rkey, text("%s of a region", how));
        close_pair(pair);
    }
}
