/*
 * The daemon never changes a file. On request it puts a new one in its place, and the shim moves the descriptor over
 * to that. So nobody reads half of one value and half of the next.
 */
#include "attributes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "descriptors.h"
#include "link.h"
#include "tree.h"

_Atomic bool attributes_in_use;

static bool changes(const char *path)
{
    return (strstr(path, "counters/") && !strstr(path, "/lifespan")) || strstr(path, "/cm_") || strstr(path, "state") ||
           strstr(path, "/carrier");
}

static void move_over(int from, int to)
{
    syscall(SYS_dup3, from, to, syscall(SYS_fcntl, to, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
}

static void renew(int descriptor, const char *path)
{
    char buffer[PATH_BYTES];
    if (link_call(REFRESH_SYSFS, -1, NULL, 0) < 0)
        return;
    int fresh = syscall(SYS_openat, AT_FDCWD, tree_locate(AT_FDCWD, path, buffer), O_RDONLY | O_CLOEXEC);
    if (fresh < 0)
        return;
    if (inode_of(fresh) != inode_of(descriptor)) {
        /* Whoever shares the old position, as a shell does with its commands, must not get the value once more. */
        syscall(SYS_lseek, fresh, syscall(SYS_lseek, descriptor, 0L, SEEK_CUR), SEEK_SET);
        syscall(SYS_lseek, descriptor, 0L, SEEK_END);
        move_over(fresh, descriptor);
    }
    syscall(SYS_close, fresh);
}

static bool is_of_unused_gid(int descriptor, const char *path)
{
    struct stat status;
    return strstr(path, "/gid_attrs/") && syscall(SYS_fstat, descriptor, &status) == 0 && status.st_size == 0;
}

/* A read at the greatest position fails with EINVAL, even inside the C library. Not every file system can seek there.
 */
static void make_unreadable(int descriptor)
{
    int file = syscall(SYS_memfd_create, "unused GID", MFD_CLOEXEC);
    if (file < 0)
        return;
    syscall(SYS_lseek, file, INT64_MAX, SEEK_SET);
    move_over(file, descriptor);
    syscall(SYS_close, file);
}

void attribute_inherited(int descriptor, const char *path)
{
    if (changes(path) && descriptor_add(descriptor, ATTRIBUTE))
        attributes_in_use = true;
}

void attribute_opened(int descriptor, const char *path)
{
    int saved = errno;
    if (is_of_unused_gid(descriptor, path)) {
        make_unreadable(descriptor);
    } else if (changes(path) && link_is_own_process()) {
        attribute_inherited(descriptor, path);
        renew(descriptor, path); /* for sendfile and the like */
    }
    errno = saved;
}

__attribute__((noinline)) static void renew_if_still_open(int descriptor, struct descriptor *entry, bool from_start)
{
    char path[PATH_BYTES];
    int saved = errno;
    if (link_is_own_process()) {
        if (!tree_file_of(descriptor, path) || !changes(path))
            entry->kind = ORDINARY; /* it was closed unseen, as by fclose */
        else if (from_start || syscall(SYS_lseek, descriptor, 0L, SEEK_CUR) == 0)
            renew(descriptor, path);
    }
    errno = saved;
}

static void before_read(int descriptor, bool from_start)
{
    struct descriptor *entry = descriptor_peek(descriptor);
    if (entry && entry->kind == ATTRIBUTE)
        renew_if_still_open(descriptor, entry, from_start);
}

void attribute_before_read(int descriptor)
{
    before_read(descriptor, false);
}

void attribute_before_read_from_start(int descriptor)
{
    before_read(descriptor, true);
}
