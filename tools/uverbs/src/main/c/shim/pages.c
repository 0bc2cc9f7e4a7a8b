/*
 * From outside a process, a page's protection shows only in the list of all its mappings, to which every QP adds two.
 * From inside, the kernel can be asked about one range. A range that does not pass here, for whatever reason, is left
 * to the daemon, which reads the list and can say what is wrong.
 */
#include "pages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { UVERBS_REG_MR = 9 };

struct reg_mr {
    uint32_t command, sizes;
    uint64_t response;
    uint64_t start, length, iova;
    uint32_t pd_handle, access;
};

/* Local write, remote write, atomics and window binding: MemoryCommands.java has the same four. */
enum { WRITING_ACCESS = 1 << 0 | 1 << 1 | 1 << 3 | 1 << 4 };

/* Advice for madvise since Linux 5.14. It faults pages in as pinning does, and fails where pinning would. */
enum { POPULATE_READ = 22, POPULATE_WRITE = 23 };

/* A larger region may be sparse, and is to take no memory until it is used. */
enum { MOST_POPULATED_BYTES = 4 << 20 };

/* struct procmap_query, since Linux 6.11. */
struct mapping_query {
    uint64_t size, flags, address;
    uint64_t mapping_start, mapping_end;
    uint64_t unused[8];
};

#define QUERY_MAPPING _IOWR('f', 17, struct mapping_query)

static bool populate(uint64_t start, uint64_t end, int advice)
{
    return syscall(SYS_madvise, start, end - start, advice) == 0;
}

/* A mapping has one protection throughout, and its last page is the first to lie beyond the end of a file. */
static bool populate_last_page_of_each_mapping(uint64_t start, uint64_t end, uint64_t page_size, int advice)
{
    int maps = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        return false;
    uint64_t checked = start;
    while (checked < end) {
        struct mapping_query query = {.size = sizeof query, .address = checked};
        if (syscall(SYS_ioctl, maps, QUERY_MAPPING, &query) < 0 || query.mapping_end <= checked)
            break;
        uint64_t part_end = query.mapping_end < end ? query.mapping_end : end;
        if (!populate(part_end - page_size, part_end, advice))
            break;
        checked = part_end;
    }
    syscall(SYS_close, maps);
    return checked == end;
}

bool registers_usable_pages(const void *command, size_t size)
{
    struct reg_mr region;
    if (size < sizeof region)
        return false;
    memcpy(&region, command, sizeof region);
    if (region.command != UVERBS_REG_MR)
        return false;

    uint64_t page_size = sysconf(_SC_PAGESIZE);
    uint64_t start = region.start & -page_size;
    uint64_t end = (region.start + region.length + page_size - 1) & -page_size;
    if (end <= start)
        return false;
    int advice = region.access & WRITING_ACCESS ? POPULATE_WRITE : POPULATE_READ;
    int saved = errno;
    bool usable = end - start <= MOST_POPULATED_BYTES
                      ? populate(start, end, advice)
                      : populate_last_page_of_each_mapping(start, end, page_size, advice);
    errno = saved;
    return usable;
}
