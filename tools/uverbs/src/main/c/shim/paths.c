/* The calls that look at a path without opening it, and those that give a path back. */
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "shim.h"
#include "tree.h"

/* In the call, "real" stands for the redirected path. */
#define REDIRECTED_AS(type, name, parameters, at, call)                                                                \
    EXPORT type name parameters                                                                                        \
    {                                                                                                                  \
        char buffer[PATH_BYTES];                                                                                       \
        const char *real = tree_locate(at, path, buffer);                                                              \
        return call;                                                                                                   \
    }

#define REDIRECTED(type, name, parameters, arguments)                                                                  \
    REDIRECTED_AS(type, name, parameters, AT_FDCWD, NEXT(name) arguments)
#define REDIRECTED_AT(type, name, parameters, arguments) REDIRECTED_AS(type, name, parameters, at, NEXT(name) arguments)
#define RESOLVES(name, parameters, arguments)                                                                          \
    REDIRECTED_AS(char *, name, parameters, AT_FDCWD, tree_disguise(NEXT(name) arguments))
#define ASKS_FILE_SYSTEM(name, result)                                                                                 \
    REDIRECTED_AS(int, name, (const char *path, struct result *status), AT_FDCWD,                                      \
                  NEXT(name)(real == path ? path : mount_point_of(buffer), status))

/* Programs ask in order to make sure that a path is on sysfs. */
static const char *mount_point_of(char real[PATH_BYTES])
{
    size_t length = strlen(real);
    if (access(real, F_OK) < 0 || strlen(tree_disguise(real)) == length)
        return real;
    return strncmp(real, "/dev/", strlen("/dev/")) == 0 ? "/dev" : "/sys";
}

REDIRECTED(int, access, (const char *path, int mode), (real, mode))
REDIRECTED(int, eaccess, (const char *path, int mode), (real, mode))
REDIRECTED(int, euidaccess, (const char *path, int mode), (real, mode))
REDIRECTED_AT(int, faccessat, (int at, const char *path, int mode, int flags), (at, real, mode, flags))
REDIRECTED(int, chdir, (const char *path), (real))
REDIRECTED(long, pathconf, (const char *path, int name), (real, name))
REDIRECTED(int, inotify_add_watch, (int watcher, const char *path, uint32_t events), (watcher, real, events))
REDIRECTED_AT(int, name_to_handle_at, (int at, const char *path, struct file_handle *handle, int *mount, int flags),
              (at, real, handle, mount, flags))
REDIRECTED(ssize_t, readlink, (const char *path, char *target, size_t size), (real, target, size))
REDIRECTED_AT(ssize_t, readlinkat, (int at, const char *path, char *target, size_t size), (at, real, target, size))
REDIRECTED(ssize_t, getxattr, (const char *path, const char *name, void *value, size_t size), (real, name, value, size))
REDIRECTED(ssize_t, lgetxattr, (const char *path, const char *name, void *value, size_t size),
           (real, name, value, size))
REDIRECTED(ssize_t, listxattr, (const char *path, char *names, size_t size), (real, names, size))
REDIRECTED(ssize_t, llistxattr, (const char *path, char *names, size_t size), (real, names, size))
REDIRECTED(int, posix_spawn_file_actions_addopen,
           (posix_spawn_file_actions_t * actions, int number, const char *path, int flags, mode_t mode),
           (actions, number, real, flags, mode))
REDIRECTED(int, posix_spawn_file_actions_addchdir_np, (posix_spawn_file_actions_t * actions, const char *path),
           (actions, real))
RESOLVES(realpath, (const char *path, char *resolved), (real, resolved))
ASKS_FILE_SYSTEM(statfs, statfs)
ASKS_FILE_SYSTEM(statvfs, statvfs)

EXPORT char *getcwd(char *path, size_t size)
{
    return tree_disguise(NEXT(getcwd)(path, size));
}

EXPORT char *get_current_dir_name(void)
{
    return tree_disguise(NEXT(get_current_dir_name)());
}

#ifdef __GLIBC__
REDIRECTED(ssize_t, __readlink_chk, (const char *path, char *target, size_t size, size_t room),
           (real, target, size, room))
REDIRECTED_AT(ssize_t, __readlinkat_chk, (int at, const char *path, char *target, size_t size, size_t room),
              (at, real, target, size, room))
RESOLVES(__realpath_chk, (const char *path, char *resolved, size_t size), (real, resolved, size))
RESOLVES(canonicalize_file_name, (const char *path), (real))
ASKS_FILE_SYSTEM(statfs64, statfs64)
ASKS_FILE_SYSTEM(statvfs64, statvfs64)

EXPORT char *__getcwd_chk(char *path, size_t size, size_t room)
{
    return tree_disguise(NEXT(__getcwd_chk)(path, size, room));
}
#endif
