/* Which ranges of memory ibv_reg_mr takes, and what an empty or a zero-based region then allows. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/verbs_kit.h"

/* Above 4 MiB the shim checks a range in another way. */
enum { LARGE_BYTES = 6 << 20 };

static size_t page_size(void)
{
    return sysconf(_SC_PAGESIZE);
}

static char *map(size_t bytes, int protection)
{
    char *memory = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(memory != MAP_FAILED);
    return memory;
}

static void try_at(const char *subject, struct ibv_pd *pd, void *start, size_t length, uint64_t iova, int access)
{
    struct ibv_mr *region = ibv_reg_mr_iova2(pd, start, length, iova, access);
    if (observe_success(subject, region))
        MUST(ibv_dereg_mr(region) == 0);
}

static void try(const char *subject, struct ibv_pd *pd, void *start, size_t length, int access)
{
    try_at(subject, pd, start, length, (uintptr_t)start, access);
}

/* Reads from a region of this same device, over a new connection. */
static void read_from(const char *subject, struct ibv_mr *region, uint64_t address, uint32_t length)
{
    struct ibv_cq *cq = make_cq(region->context, 64);
    struct ibv_qp *requester = make_qp(region->pd, IBV_QPT_RC, cq);
    connect_qps(requester, make_qp(region->pd, IBV_QPT_RC, cq));
    struct ibv_mr *target = make_region(region->pd, page_size(), FULL_ACCESS);
    struct ibv_sge entry = {(uintptr_t)target->addr, length, target->lkey};
    struct ibv_send_wr *bad, request = {.sg_list = &entry,
                                        .num_sge = length > 0,
                                        .opcode = IBV_WR_RDMA_READ,
                                        .send_flags = IBV_SEND_SIGNALED,
                                        .wr.rdma = {address, region->rkey}};
    struct ibv_wc completion;
    MUST(ibv_post_send(requester, &request, &bad) == 0);
    MUST(await_completion(cq, &completion));
    observe(subject, "%s, \"%s\"", status_name(completion.status), (char *)target->addr);
}

SCENARIO(empty)
{
    struct ibv_pd *pd = open_domain();
    char *memory = map(2 * page_size(), PROT_READ | PROT_WRITE);
    MUST(mprotect(memory + page_size(), page_size(), PROT_NONE) == 0);
    try("at NULL", pd, NULL, 0, FULL_ACCESS);
    try("at the start of a page", pd, memory, 0, FULL_ACCESS);
    try("inside a page", pd, memory + 16, 0, FULL_ACCESS);
    try("inside a page without access", pd, memory + page_size() + 16, 0, FULL_ACCESS);

    struct ibv_mr *region = ibv_reg_mr(pd, memory + 16, 0, FULL_ACCESS);
    MUST(region);
    read_from("READ of 0 B", region, (uintptr_t)region->addr, 0);
    read_from("READ of 1 B", region, (uintptr_t)region->addr, 1);
}

SCENARIO(zero_based)
{
    struct ibv_pd *pd = open_domain();
    char *memory = map(2 * page_size(), PROT_READ | PROT_WRITE);
    int access = FULL_ACCESS | IBV_ACCESS_ZERO_BASED;
    strcpy(memory, "first");
    try("iova is the address", pd, memory, 64, access);
    try("iova is the address, inside a page", pd, memory + 16, 64, access);
    try_at("iova 0", pd, memory, 64, 0, access);
    try_at("iova 0, inside a page", pd, memory + 16, 64, 0, access);
    try_at("another iova", pd, memory, 64, 1 << 20, access);

    struct ibv_mr *region = ibv_reg_mr(pd, memory, 64, access);
    if (region) {
        read_from("READ at 0", region, 0, 8);
        read_from("READ at the address", region, (uintptr_t)memory, 8);
    }
}

SCENARIO(protection)
{
    struct ibv_pd *pd = open_domain();
    const size_t sizes[] = {3 * page_size(), LARGE_BYTES};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *size = i == 0 ? "small" : "large";
        char *memory = map(sizes[i], PROT_READ | PROT_WRITE), *second_page = memory + page_size();
        try(text("%s, writable", size), pd, memory, sizes[i], FULL_ACCESS);
        MUST(mprotect(second_page, page_size(), PROT_READ) == 0);
        try(text("%s, one read-only page, for reading", size), pd, memory, sizes[i], IBV_ACCESS_REMOTE_READ);
        try(text("%s, one read-only page, for writing", size), pd, memory, sizes[i], IBV_ACCESS_LOCAL_WRITE);
        try(text("%s, one read-only page, for binding", size), pd, memory, sizes[i], IBV_ACCESS_MW_BIND);
        MUST(mprotect(second_page, page_size(), PROT_NONE) == 0);
        try(text("%s, one page without access", size), pd, memory, sizes[i], 0);
        MUST(munmap(second_page, page_size()) == 0);
        try(text("%s, with a hole", size), pd, memory, sizes[i], 0);

        int file = memfd_create("short", 0);
        MUST(file >= 0 && ftruncate(file, sizes[i] - page_size()) == 0);
        memory = mmap(NULL, sizes[i], PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        MUST(memory != MAP_FAILED);
        try(text("%s, all of a file", size), pd, memory, sizes[i] - page_size(), FULL_ACCESS);
        try(text("%s, beyond the end of a file", size), pd, memory, sizes[i], FULL_ACCESS);
    }
}

SCENARIO(extremes)
{
    struct ibv_pd *pd = open_domain();
    char *memory = map(page_size(), PROT_READ | PROT_WRITE);
    try("at NULL", pd, NULL, 64, FULL_ACCESS);
    try("the largest length", pd, memory, SIZE_MAX, FULL_ACCESS);
    try("more pages than 32 bits count", pd, memory, page_size() << 32, FULL_ACCESS);
    try("in the last page", pd, (void *)-page_size(), 64, FULL_ACCESS);
    try("in the kernel's half", pd, (void *)(-page_size() << 8), 64, FULL_ACCESS);
    try_at("iova at another offset in its page", pd, memory, 64, 8, FULL_ACCESS);
    try_at("iova in the last page", pd, memory, page_size(), -page_size(), FULL_ACCESS);
}
