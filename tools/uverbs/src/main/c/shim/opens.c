/* The calls that open a file or socket, in each of the names that the C library has for them. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "attributes.h"
#include "device.h"
#include "netlink.h"
#include "shim.h"
#include "tree.h"

/*
 * Nobody may make a file in sysfs. The few that Linux lets root write to are refused too, as they would then show what
 * was written, and not the device. This sets errno if so.
 */
static bool is_forbidden(int at, const char *path, int flags, char buffer[PATH_BYTES])
{
    struct stat status;
    if (((flags & O_ACCMODE) == O_RDONLY && !(flags & (O_CREAT | O_TRUNC))) || !tree_contains(at, path, buffer))
        return false;
    bool exists = syscall(SYS_newfstatat, AT_FDCWD, buffer, &status, 0) == 0;
    errno = EACCES;
    return exists ? S_ISREG(status.st_mode) && !(status.st_mode & S_IWOTH) && !(flags & O_EXCL) : flags & O_CREAT;
}

/* Only now is it certain which file was meant, however the path was spelt. */
static int adopt(int number, int flags, char path[PATH_BYTES])
{
    if (number < 0 || (flags & O_PATH) || !tree_file_of(number, path))
        return number;
    if (device_named(path) != ORDINARY) {
        syscall(SYS_close, number);
        return device_open(path, flags);
    }
    attribute_opened(number, path);
    return number;
}

/* In the arguments, "real" stands for the redirected path. The first device's usual names work even without /proc. */
#define OPENS(name, parameters, at, set_mode, arguments)                                                               \
    EXPORT int name parameters                                                                                         \
    {                                                                                                                  \
        char buffer[PATH_BYTES];                                                                                       \
        set_mode;                                                                                                      \
        if (device_named(path) != ORDINARY && device_number(path) <= 0 && !(flags & (O_PATH | O_DIRECTORY | O_EXCL)))  \
            return device_open(path, flags);                                                                           \
        if (is_forbidden(at, path, flags, buffer))                                                                     \
            return -1;                                                                                                 \
        const char *real = tree_locate(at, path, buffer);                                                              \
        return adopt(NEXT(name) arguments, flags, buffer);                                                             \
    }

#define TAKE_MODE                                                                                                      \
    va_list rest;                                                                                                      \
    va_start(rest, flags);                                                                                             \
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;                    \
    va_end(rest)

#define CREATING int flags = O_WRONLY | O_CREAT | O_TRUNC

static int flags_of(const char *mode)
{
    return mode[0] != 'r' ? O_WRONLY | O_CREAT : strchr(mode, '+') ? O_RDWR : O_RDONLY;
}

/* A stream writes by calls inside the C library, so it is of no use on a device, and gets the empty file. */
static FILE *adopt_stream(FILE *stream, char path[PATH_BYTES])
{
    if (stream && tree_file_of(fileno(stream), path))
        attribute_opened(fileno(stream), path);
    return stream;
}

#define OPENS_STREAM(name, parameters, arguments)                                                                      \
    EXPORT FILE *name parameters                                                                                       \
    {                                                                                                                  \
        char buffer[PATH_BYTES];                                                                                       \
        if (is_forbidden(AT_FDCWD, path, flags_of(mode), buffer))                                                      \
            return NULL;                                                                                               \
        const char *real = tree_locate(AT_FDCWD, path, buffer);                                                        \
        return adopt_stream(NEXT(name) arguments, buffer);                                                             \
    }

OPENS(open, (const char *path, int flags, ...), AT_FDCWD, TAKE_MODE, (real, flags, mode))
OPENS(openat, (int at, const char *path, int flags, ...), at, TAKE_MODE, (at, real, flags, mode))
OPENS(creat, (const char *path, mode_t mode), AT_FDCWD, CREATING, (real, mode))
OPENS_STREAM(fopen, (const char *path, const char *mode), (real, mode))
OPENS_STREAM(freopen, (const char *path, const char *mode, FILE *stream), (real, mode, stream))

#ifdef __GLIBC__
OPENS(open64, (const char *path, int flags, ...), AT_FDCWD, TAKE_MODE, (real, flags, mode))
OPENS(openat64, (int at, const char *path, int flags, ...), at, TAKE_MODE, (at, real, flags, mode))
OPENS(creat64, (const char *path, mode_t mode), AT_FDCWD, CREATING, (real, mode))
OPENS(__open_2, (const char *path, int flags), AT_FDCWD, , (real, flags))
OPENS(__open64_2, (const char *path, int flags), AT_FDCWD, , (real, flags))
OPENS(__openat_2, (int at, const char *path, int flags), at, , (at, real, flags))
OPENS(__openat64_2, (int at, const char *path, int flags), at, , (at, real, flags))
OPENS_STREAM(fopen64, (const char *path, const char *mode), (real, mode))
OPENS_STREAM(freopen64, (const char *path, const char *mode, FILE *stream), (real, mode, stream))
#endif

EXPORT int socket(int family, int type, int protocol)
{
    if (family == AF_NETLINK && netlink_takes(protocol))
        return netlink_open(type, protocol);
    return NEXT(socket)(family, type, protocol);
}
