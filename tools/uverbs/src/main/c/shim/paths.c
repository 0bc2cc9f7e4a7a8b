/* The calls that take a path, in each of the names that the C library has for them. */
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "shim.h"

/* In the arguments, "real" stands for the redirected path. */
#define REDIRECTED_BY(how, type, name, parameters, call)                                                               \
    EXPORT type name parameters                                                                                        \
    {                                                                                                                  \
        char buffer[PATH_MAX];                                                                                         \
        const char *real = how(path, buffer);                                                                          \
        return call;                                                                                                   \
    }

#define REDIRECTED(type, name, parameters, arguments)                                                                  \
    REDIRECTED_BY(redirect, type, name, parameters, NEXT(name) arguments)

#define OPENS(name, parameters, take_mode, arguments)                                                                  \
    EXPORT int name parameters                                                                                         \
    {                                                                                                                  \
        int device = open_device(path, flags);                                                                         \
        if (device != NOT_A_DEVICE)                                                                                    \
            return device;                                                                                             \
        take_mode;                                                                                                     \
        char buffer[PATH_MAX];                                                                                         \
        const char *real = redirect_fresh(path, buffer);                                                               \
        return NEXT(name) arguments;                                                                                   \
    }

#define TAKE_MODE                                                                                                      \
    va_list rest;                                                                                                      \
    va_start(rest, flags);                                                                                             \
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;                    \
    va_end(rest)

/* The C library may lack the old names or the new, so these go straight to the kernel. */
#define STATUS(name, parameters, at, flags)                                                                            \
    REDIRECTED_BY(redirect, int, name, parameters, syscall(SYS_newfstatat, at, real, status, flags))

#define VERSION int version __attribute__((unused))

OPENS(open, (const char *path, int flags, ...), TAKE_MODE, (real, flags, mode))
OPENS(open64, (const char *path, int flags, ...), TAKE_MODE, (real, flags, mode))
OPENS(openat, (int at, const char *path, int flags, ...), TAKE_MODE, (at, real, flags, mode))
OPENS(openat64, (int at, const char *path, int flags, ...), TAKE_MODE, (at, real, flags, mode))
OPENS(__open_2, (const char *path, int flags), , (real, flags))
OPENS(__open64_2, (const char *path, int flags), , (real, flags))
OPENS(__openat_2, (int at, const char *path, int flags), , (at, real, flags))
OPENS(__openat64_2, (int at, const char *path, int flags), , (at, real, flags))

REDIRECTED_BY(redirect_fresh, FILE *, fopen, (const char *path, const char *mode), NEXT(fopen)(real, mode))
REDIRECTED_BY(redirect_fresh, FILE *, fopen64, (const char *path, const char *mode), NEXT(fopen64)(real, mode))

STATUS(stat, (const char *path, struct stat *status), AT_FDCWD, 0)
STATUS(stat64, (const char *path, struct stat64 *status), AT_FDCWD, 0)
STATUS(lstat, (const char *path, struct stat *status), AT_FDCWD, AT_SYMLINK_NOFOLLOW)
STATUS(lstat64, (const char *path, struct stat64 *status), AT_FDCWD, AT_SYMLINK_NOFOLLOW)
STATUS(fstatat, (int at, const char *path, struct stat *status, int flags), at, flags)
STATUS(fstatat64, (int at, const char *path, struct stat64 *status, int flags), at, flags)
STATUS(__xstat, (VERSION, const char *path, struct stat *status), AT_FDCWD, 0)
STATUS(__xstat64, (VERSION, const char *path, struct stat64 *status), AT_FDCWD, 0)
STATUS(__lxstat, (VERSION, const char *path, struct stat *status), AT_FDCWD, AT_SYMLINK_NOFOLLOW)
STATUS(__lxstat64, (VERSION, const char *path, struct stat64 *status), AT_FDCWD, AT_SYMLINK_NOFOLLOW)
STATUS(__fxstatat, (VERSION, int at, const char *path, struct stat *status, int flags), at, flags)
STATUS(__fxstatat64, (VERSION, int at, const char *path, struct stat64 *status, int flags), at, flags)

#ifdef STATX_TYPE
REDIRECTED(int, statx, (int at, const char *path, int flags, unsigned mask, struct statx *status),
           (at, real, flags, mask, status))
#endif

REDIRECTED(int, access, (const char *path, int mode), (real, mode))
REDIRECTED(int, eaccess, (const char *path, int mode), (real, mode))
REDIRECTED(int, euidaccess, (const char *path, int mode), (real, mode))
REDIRECTED(int, faccessat, (int at, const char *path, int mode, int flags), (at, real, mode, flags))
REDIRECTED(int, chdir, (const char *path), (real))
REDIRECTED(DIR *, opendir, (const char *path), (real))
REDIRECTED(ssize_t, readlink, (const char *path, char *target, size_t size), (real, target, size))
REDIRECTED(ssize_t, readlinkat, (int at, const char *path, char *target, size_t size), (at, real, target, size))
REDIRECTED(char *, realpath, (const char *path, char *resolved), (real, resolved))
REDIRECTED(char *, __realpath_chk, (const char *path, char *resolved, size_t size), (real, resolved, size))
REDIRECTED(ssize_t, getxattr, (const char *path, const char *name, void *value, size_t size), (real, name, value, size))
REDIRECTED(ssize_t, lgetxattr, (const char *path, const char *name, void *value, size_t size), (real, name, value, size))
REDIRECTED(ssize_t, listxattr, (const char *path, char *names, size_t size), (real, names, size))
REDIRECTED(ssize_t, llistxattr, (const char *path, char *names, size_t size), (real, names, size))
REDIRECTED(int, scandir,
           (const char *path, struct dirent ***list, int (*filter)(const struct dirent *),
            int (*order)(const struct dirent **, const struct dirent **)),
           (real, list, filter, order))
REDIRECTED(int, scandir64,
           (const char *path, struct dirent64 ***list, int (*filter)(const struct dirent64 *),
            int (*order)(const struct dirent64 **, const struct dirent64 **)),
           (real, list, filter, order))

/* The C library's glob would look at the paths by calls of its own, unless it is given others. */
#define GLOB(name, list, read_entry, status, link_status)                                                              \
    EXPORT int name(const char *pattern, int flags, int (*on_error)(const char *, int), list *found)                   \
    {                                                                                                                  \
        char buffer[PATH_MAX];                                                                                         \
        if (redirect(pattern, buffer) != pattern && !(flags & GLOB_ALTDIRFUNC)) {                                      \
            flags |= GLOB_ALTDIRFUNC;                                                                                  \
            found->gl_opendir = (void *)opendir;                                                                       \
            found->gl_readdir = (void *)read_entry;                                                                    \
            found->gl_closedir = (void *)closedir;                                                                     \
            found->gl_stat = status;                                                                                   \
            found->gl_lstat = link_status;                                                                             \
        }                                                                                                              \
        return NEXT(name)(pattern, flags, on_error, found);                                                            \
    }

GLOB(glob, glob_t, readdir, stat, lstat)
GLOB(glob64, glob64_t, readdir64, stat64, lstat64)
