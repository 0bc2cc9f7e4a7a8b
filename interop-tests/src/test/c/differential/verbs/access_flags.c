/* Each bit of a region's access flags. */
#include <sys/mman.h>

#include "support/control_kit.h"

enum { PAGE = 4096 };

static int try_region(struct ibv_pd *pd, int protection, unsigned access)
{
    void *page = mmap(NULL, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(page != MAP_FAILED);
    return error_of(ibv_reg_mr_iova2(pd, page, PAGE, (uintptr_t)page, access));
}

SCENARIO(bits)
{
    struct ibv_pd *pd = open_domain();
    for (int bit = 0; bit < 32; bit++) {
        int alone = try_region(pd, PROT_READ | PROT_WRITE, 1u << bit);
        int writing = try_region(pd, PROT_READ | PROT_WRITE, 1u << bit | IBV_ACCESS_LOCAL_WRITE);
        int read_only = try_region(pd, PROT_READ, 1u << bit);
        observe(text("bit %d", bit), "%s, with LOCAL_WRITE %s, read-only %s", error_name(alone), error_name(writing),
                error_name(read_only));
    }
}

SCENARIO(keys)
{
    struct ibv_pd *pd = open_domain();
    struct ibv_mr *first = make_region(pd, PAGE, FULL_ACCESS), *second = ibv_reg_mr(pd, first->addr, PAGE, 0);
    MUST(second);
    observe("lkey is rkey", "%d %d", first->lkey == first->rkey, second->lkey == second->rkey);
    observe("the same memory again has another key", "%d", first->lkey != second->lkey);
}
