/* The stat calls. The C library may lack the old names or the new, so they go straight to the kernel. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "device.h"
#include "shim.h"
#include "tree.h"

/* Sysfs gives each of its files this size, whatever it holds. */
enum { ATTRIBUTE_BYTES = 4096 };

/* The libraries check that they have opened the character device that sysfs names. Events have no type of file. */
static void describe_device(enum descriptor_kind kind, int device, struct stat *status)
{
    status->st_mode = kind == EVENTS ? 0600 : S_IFCHR | 0666;
    status->st_rdev = kind == EVENTS ? 0 : kind == CM ? makedev(10, 260) : makedev(231, 192 + device);
    status->st_size = 0;
    status->st_nlink = 1;
    status->st_uid = status->st_gid = 0;
}

/* A counter's file is replaced whenever it moves, yet cp refuses a file whose inode changes. So the path gives one. */
static ino_t inode_for(const char *path)
{
    ino_t hash = 0;
    for (; *path; path++)
        hash = hash * 131 + *path;
    return hash;
}

static void describe_file(const char *path, struct stat *status)
{
    status->st_mode &= ~S_ISVTX;
    status->st_size = ATTRIBUTE_BYTES;
    status->st_nlink = 1;
    status->st_uid = status->st_gid = 0;
    status->st_ino = inode_for(path);
    if (device_named(path) != ORDINARY)
        describe_device(device_named(path), device_number(path), status);
}

static void describe_open(int number, struct stat *status)
{
    char path[PATH_BYTES];
    const struct descriptor *entry = descriptor_peek(number);
    if (entry && entry->kind != ATTRIBUTE && entry->inode == status->st_ino)
        describe_device(entry->kind, entry->device, status);
    else if (tree_marks(status->st_mode) && tree_file_of(number, path))
        describe_file(path, status);
}

static int status_of_open(int number, void *status)
{
    if (syscall(SYS_fstat, number, status) < 0)
        return -1;
    describe_open(number, status);
    return 0;
}

static int status_at(int at, const char *path, void *result, int flags)
{
    char buffer[PATH_BYTES];
    struct stat *status = result;
    const char *real = tree_locate(at, path, buffer);
    if (syscall(SYS_newfstatat, at, real, status, flags) < 0)
        return -1;
    if (!real || !*real) {
        describe_open(at, status);
    } else if (tree_marks(status->st_mode)) {
        int number = syscall(SYS_openat, at, real, O_PATH | O_CLOEXEC);
        if (number >= 0) {
            describe_open(number, status);
            syscall(SYS_close, number);
        }
    }
    return 0;
}

#define STATUS(name, parameters, call)                                                                                 \
    EXPORT int name parameters                                                                                         \
    {                                                                                                                  \
        return call;                                                                                                   \
    }

STATUS(fstat, (int number, struct stat *status), status_of_open(number, status))
STATUS(stat, (const char *path, struct stat *status), status_at(AT_FDCWD, path, status, 0))
STATUS(lstat, (const char *path, struct stat *status), status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW))
STATUS(fstatat, (int at, const char *path, struct stat *status, int flags), status_at(at, path, status, flags))

#ifdef __GLIBC__
STATUS(fstat64, (int number, struct stat64 *status), status_of_open(number, status))
STATUS(stat64, (const char *path, struct stat64 *status), status_at(AT_FDCWD, path, status, 0))
STATUS(lstat64, (const char *path, struct stat64 *status), status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW))
STATUS(fstatat64, (int at, const char *path, struct stat64 *status, int flags), status_at(at, path, status, flags))

/* What programs call that were built against glibc before 2.33. */
#define VERSION int version __attribute__((unused))
STATUS(__fxstat, (VERSION, int number, struct stat *status), status_of_open(number, status))
STATUS(__fxstat64, (VERSION, int number, struct stat64 *status), status_of_open(number, status))
STATUS(__xstat, (VERSION, const char *path, struct stat *status), status_at(AT_FDCWD, path, status, 0))
STATUS(__xstat64, (VERSION, const char *path, struct stat64 *status), status_at(AT_FDCWD, path, status, 0))
STATUS(__lxstat, (VERSION, const char *path, struct stat *status),
       status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW))
STATUS(__lxstat64, (VERSION, const char *path, struct stat64 *status),
       status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW))
STATUS(__fxstatat, (VERSION, int at, const char *path, struct stat *status, int flags),
       status_at(at, path, status, flags))
STATUS(__fxstatat64, (VERSION, int at, const char *path, struct stat64 *status, int flags),
       status_at(at, path, status, flags))
#endif

#ifdef STATX_TYPE
static void copy_disguise(int at, const char *path, int flags, struct statx *extended)
{
    struct stat status;
    if (status_at(at, path, &status, flags & (AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW)) < 0)
        return;
    extended->stx_mode = status.st_mode;
    extended->stx_size = status.st_size;
    extended->stx_nlink = status.st_nlink;
    extended->stx_uid = status.st_uid;
    extended->stx_gid = status.st_gid;
    extended->stx_ino = status.st_ino;
    extended->stx_rdev_major = major(status.st_rdev);
    extended->stx_rdev_minor = minor(status.st_rdev);
}

EXPORT int statx(int at, const char *path, int flags, unsigned mask, struct statx *status)
{
    char buffer[PATH_BYTES];
    int result = NEXT(statx)(at, tree_locate(at, path, buffer), flags, mask, status);
    if (result == 0 && (tree_marks(status->stx_mode) || ((flags & AT_EMPTY_PATH) && descriptor_find(at))))
        copy_disguise(at, path, flags, status);
    return result;
}
#endif
