#include "descriptors.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "link.h"

enum { PER_BLOCK = 1024, BLOCKS = 1024 };

/* Blocks are never freed, so a reader needs no lock. */
static struct descriptor *_Atomic blocks[BLOCKS];

ino_t inode_of(int number)
{
    struct stat status;
    int saved = errno;
    ino_t inode = syscall(SYS_fstat, number, &status) == 0 ? status.st_ino : 0;
    errno = saved;
    return inode;
}

struct descriptor *descriptor_add(int number, enum descriptor_kind kind)
{
    if (number >= PER_BLOCK * BLOCKS) {
        errno = EMFILE;
        return NULL;
    }
    struct descriptor *block = blocks[number / PER_BLOCK];
    if (!block) {
        size_t size = PER_BLOCK * sizeof *block;
        struct descriptor *fresh = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (fresh == MAP_FAILED)
            return NULL;
        if (atomic_compare_exchange_strong(&blocks[number / PER_BLOCK], &block, fresh))
            block = fresh;
        else
            munmap(fresh, size);
    }
    struct descriptor *entry = &block[number % PER_BLOCK];
    entry->generation = link_generation;
    entry->inode = inode_of(number);
    entry->doorbells = NULL;
    entry->kind = kind;
    return entry;
}

struct descriptor *descriptor_peek(int number)
{
    if (number < 0 || number >= PER_BLOCK * BLOCKS)
        return NULL;
    struct descriptor *block = blocks[number / PER_BLOCK];
    return block && block[number % PER_BLOCK].kind != ORDINARY ? &block[number % PER_BLOCK] : NULL;
}

struct descriptor *descriptor_find(int number)
{
    struct descriptor *entry = descriptor_peek(number);
    return entry && entry->inode == inode_of(number) ? entry : NULL;
}
