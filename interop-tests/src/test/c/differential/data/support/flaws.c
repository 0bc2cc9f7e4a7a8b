#include "flaws.h"

const struct flaw FLAWS[20] = {
    {"local key wrong", LOCAL, WRONG_KEY},
    {"local region deregistered", LOCAL, DEREGISTERED},
    {"local region in another domain", LOCAL, OTHER_DOMAIN},
    {"local region read-only", LOCAL, NO_RIGHT},
    {"local range starts early", LOCAL, STARTS_BEFORE},
    {"local range ends late", LOCAL, ENDS_AFTER},
    {"remote key wrong", REMOTE, WRONG_KEY},
    {"remote region deregistered", REMOTE, DEREGISTERED},
    {"remote region in another domain", REMOTE, OTHER_DOMAIN},
    {"remote region without the right", REMOTE, NO_RIGHT},
    {"remote range starts early", REMOTE, STARTS_BEFORE},
    {"remote range ends late", REMOTE, ENDS_AFTER},
    {"remote word misaligned", REMOTE, MISALIGNED},
    {"receive key wrong", RECEIVE, WRONG_KEY},
    {"receive region deregistered", RECEIVE, DEREGISTERED},
    {"receive region in another domain", RECEIVE, OTHER_DOMAIN},
    {"receive region read-only", RECEIVE, NO_RIGHT},
    {"receive range starts early", RECEIVE, STARTS_BEFORE},
    {"receive range ends late", RECEIVE, ENDS_AFTER},
    {"receive too short", RECEIVE, TOO_SHORT},
};

bool applies_to(const struct flaw *flaw, enum ibv_wr_opcode opcode)
{
    if (flaw->fault == MISALIGNED)
        return is_atomic(opcode);
    return flaw->place == LOCAL || (flaw->place == REMOTE ? !is_send(opcode) : takes_receive(opcode));
}

static struct ibv_pd *other_domain(void)
{
    static struct ibv_pd *pd;
    if (!pd)
        MUST(pd = ibv_alloc_pd(shared_domain()->context));
    return pd;
}

/* Every right but the one that the access needs. */
static int rights_without(enum place place, enum ibv_wr_opcode opcode)
{
    if (place != REMOTE)
        return IBV_ACCESS_REMOTE_READ;
    if (is_atomic(opcode))
        return FULL_ACCESS & ~IBV_ACCESS_REMOTE_ATOMIC;
    return FULL_ACCESS & ~(opcode == IBV_WR_RDMA_READ ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE);
}

/* Gives the range the key of a second region over the same memory, so that any stray access shows. */
static struct ibv_mr *spoil_range(const struct flaw *flaw, enum ibv_wr_opcode opcode, struct ibv_sge *range)
{
    char *start = (char *)range->addr + (flaw->fault == STARTS_BEFORE);
    size_t length = range->length - (flaw->fault == ENDS_AFTER) + (flaw->fault == MISALIGNED ? sizeof(uint64_t) : 0);
    int access = flaw->fault == NO_RIGHT ? rights_without(flaw->place, opcode) : FULL_ACCESS;
    struct ibv_pd *pd = flaw->fault == OTHER_DOMAIN ? other_domain() : shared_domain();
    struct ibv_mr *region = (ibv_reg_mr)(pd, start, length, access);
    MUST(region);
    range->lkey = region->lkey ^ (flaw->fault == WRONG_KEY);
    range->addr += flaw->fault == MISALIGNED ? sizeof(uint32_t) : 0;
    range->length -= flaw->fault == TOO_SHORT;
    if (flaw->fault != DEREGISTERED)
        return region;
    MUST(ibv_dereg_mr(region) == 0);
    return NULL;
}

struct ibv_mr *spoil(const struct flaw *flaw, struct request *request, struct ibv_sge *receive)
{
    const struct ibv_send_wr *wr = &request->wr;
    if (flaw->place != REMOTE)
        return spoil_range(flaw, wr->opcode, flaw->place == LOCAL ? &request->sges[0] : receive);
    struct ibv_sge remote = {
        .addr = is_atomic(wr->opcode) ? wr->wr.atomic.remote_addr : wr->wr.rdma.remote_addr,
        .length = request->sges[0].length,
    };
    struct ibv_mr *region = spoil_range(flaw, wr->opcode, &remote);
    aim(request, remote.addr, remote.lkey);
    return region;
}
