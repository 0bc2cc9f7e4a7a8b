/* The calls that would change the tree. They fail as they do in Linux for a user other than root. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

#include "shim.h"
#include "tree.h"

/* If the path is in the tree, this sets errno to one of the two. */
static bool is_refused(int at, const char *path, int if_present, int if_absent)
{
    char real[PATH_BYTES];
    if (!tree_contains(at, path, real))
        return false;
    errno = syscall(SYS_faccessat, AT_FDCWD, real, F_OK) == 0 ? if_present : if_absent;
    return true;
}

#define MAKES(at, path) is_refused(at, path, EEXIST, EACCES)
#define REMOVES(at, path) is_refused(at, path, EACCES, ENOENT)
#define REPLACES(at, path) is_refused(at, path, EACCES, EACCES)
#define ALTERS(at, path) is_refused(at, path, EPERM, ENOENT)

#define GUARDED(name, parameters, refused, arguments)                                                                  \
    EXPORT int name parameters                                                                                         \
    {                                                                                                                  \
        return (refused) ? -1 : NEXT(name) arguments;                                                                  \
    }

GUARDED(mkdir, (const char *path, mode_t mode), MAKES(AT_FDCWD, path), (path, mode))
GUARDED(mkdirat, (int at, const char *path, mode_t mode), MAKES(at, path), (at, path, mode))
GUARDED(mkfifo, (const char *path, mode_t mode), MAKES(AT_FDCWD, path), (path, mode))
GUARDED(mkfifoat, (int at, const char *path, mode_t mode), MAKES(at, path), (at, path, mode))
GUARDED(mknod, (const char *path, mode_t mode, dev_t device), MAKES(AT_FDCWD, path), (path, mode, device))
GUARDED(mknodat, (int at, const char *path, mode_t mode, dev_t device), MAKES(at, path), (at, path, mode, device))
GUARDED(symlink, (const char *target, const char *path), MAKES(AT_FDCWD, path), (target, path))
GUARDED(symlinkat, (const char *target, int at, const char *path), MAKES(at, path), (target, at, path))
GUARDED(link, (const char *from, const char *to), ALTERS(AT_FDCWD, from) || MAKES(AT_FDCWD, to), (from, to))
GUARDED(linkat, (int from_at, const char *from, int to_at, const char *to, int flags),
        ALTERS(from_at, from) || MAKES(to_at, to), (from_at, from, to_at, to, flags))

GUARDED(unlink, (const char *path), REMOVES(AT_FDCWD, path), (path))
GUARDED(unlinkat, (int at, const char *path, int flags), REMOVES(at, path), (at, path, flags))
GUARDED(rmdir, (const char *path), REMOVES(AT_FDCWD, path), (path))
GUARDED(remove, (const char *path), REMOVES(AT_FDCWD, path), (path))
GUARDED(truncate, (const char *path, off_t size), REMOVES(AT_FDCWD, path), (path, size))
GUARDED(rename, (const char *from, const char *to), REMOVES(AT_FDCWD, from) || REPLACES(AT_FDCWD, to), (from, to))
GUARDED(renameat, (int from_at, const char *from, int to_at, const char *to),
        REMOVES(from_at, from) || REPLACES(to_at, to), (from_at, from, to_at, to))

GUARDED(chmod, (const char *path, mode_t mode), ALTERS(AT_FDCWD, path), (path, mode))
GUARDED(fchmodat, (int at, const char *path, mode_t mode, int flags), ALTERS(at, path), (at, path, mode, flags))
GUARDED(chown, (const char *path, uid_t user, gid_t group), ALTERS(AT_FDCWD, path), (path, user, group))
GUARDED(lchown, (const char *path, uid_t user, gid_t group), ALTERS(AT_FDCWD, path), (path, user, group))
GUARDED(fchownat, (int at, const char *path, uid_t user, gid_t group, int flags), ALTERS(at, path),
        (at, path, user, group, flags))
GUARDED(utime, (const char *path, const struct utimbuf *times), ALTERS(AT_FDCWD, path), (path, times))
GUARDED(utimes, (const char *path, const struct timeval times[2]), ALTERS(AT_FDCWD, path), (path, times))
GUARDED(utimensat, (int at, const char *path, const struct timespec times[2], int flags), ALTERS(at, path),
        (at, path, times, flags))
GUARDED(setxattr, (const char *path, const char *name, const void *value, size_t size, int flags),
        REMOVES(AT_FDCWD, path), (path, name, value, size, flags))
GUARDED(removexattr, (const char *path, const char *name), REMOVES(AT_FDCWD, path), (path, name))

#ifdef __GLIBC__
GUARDED(truncate64, (const char *path, off64_t size), REMOVES(AT_FDCWD, path), (path, size))
GUARDED(renameat2, (int from_at, const char *from, int to_at, const char *to, unsigned flags),
        REMOVES(from_at, from) || REPLACES(to_at, to), (from_at, from, to_at, to, flags))
#endif
