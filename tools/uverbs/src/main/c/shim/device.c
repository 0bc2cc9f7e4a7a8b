/* The system calls that a program makes on the device's descriptors. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "descriptors.h"
#include "link.h"
#include "pages.h"
#include "shim.h"

#define RING_FILE "jrxe"

/* SharedFile.java has the same place for the doorbells. */
enum { DOORBELLS_OFFSET = 65536, DOORBELLS = 65536 };
enum { DOORBELL_ASK, DOORBELL_RING, DOORBELL_RUNG };

/* The commands that cannot simply be forwarded and waited for. */
enum { UVERBS_POST_SEND = 28, CM_DESTROY_ID = 1, CM_GET_EVENT = 12 };

enum { NETLINK_RDMA_PROTOCOL = 20 };

struct post_send {
    uint32_t command, sizes;
    uint64_t response;
    uint32_t qp_handle, request_count, sge_count, request_size;
};

#define FINDER(name)                                                                                                   \
    static __typeof__(&name) next_##name(void)                                                                         \
    {                                                                                                                  \
        return NEXT(name);                                                                                             \
    }

FINDER(write)
FINDER(read)
FINDER(close)

/* Signal handlers call these, and there a first look-up could deadlock. */
__attribute__((constructor)) static void find_early(void)
{
    next_write();
    next_read();
    next_close();
}

static int fail_closing(int number)
{
    int saved = errno;
    if (!descriptor_find(number))
        link_call(CLOSE, number, NULL, 0);
    close(number);
    errno = saved;
    return -1;
}

/* A memory file, from which the provider maps its rings with no help. */
static int open_verbs(void)
{
    int number = syscall(SYS_memfd_create, RING_FILE, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (number < 0)
        return -1;
    if (fcntl(number, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) < 0 || link_call(OPEN_VERBS, number, NULL, 0) < 0)
        return fail_closing(number);
    struct descriptor *entry = descriptor_add(number, VERBS);
    void *doorbells = mmap(NULL, DOORBELLS, PROT_READ | PROT_WRITE, MAP_SHARED, number, DOORBELLS_OFFSET);
    if (!entry || doorbells == MAP_FAILED)
        return fail_closing(number);
    entry->doorbells = doorbells;
    return number;
}

static int open_cm(int flags)
{
    int number = -1;
    uint64_t address = (uintptr_t)&number;
    if (link_call(OPEN_CM, -1, &address, sizeof address) < 0)
        return -1;
    descriptor_peek(number)->kind = CM;
    fcntl(number, F_SETFL, flags & O_NONBLOCK);
    return number;
}

int open_device(const char *path, int flags)
{
    if (path && strcmp(path, "/dev/infiniband/uverbs0") == 0)
        return open_verbs();
    if (path && strcmp(path, "/dev/infiniband/rdma_cm") == 0)
        return open_cm(flags);
    return NOT_A_DEVICE;
}

/* As in the kernel, a forked child cannot use what its parent opened. */
static bool refuse_inherited(const struct descriptor *entry)
{
    static unsigned reported_in;
    if (entry->generation == link_generation)
        return false;
    if (reported_in != link_generation)
        dprintf(STDERR_FILENO, "jrxe run: %s[%d]: a forked child cannot use the device that its parent opened (EACCES)\n",
                program_invocation_short_name, getpid());
    reported_in = link_generation;
    errno = EACCES;
    return true;
}

/* Waits for the descriptor's token as read would, with no lock held. Another thread may get the event first. */
static int fetch_event(enum request_kind kind, int number, const void *body, size_t size)
{
    bool blocks = !(fcntl(number, F_GETFL) & O_NONBLOCK);
    for (;;) {
        char token;
        ssize_t waiting = recv(number, &token, 1, MSG_PEEK);
        if (waiting == 0)
            errno = EIO;
        int result = waiting > 0 ? link_call(kind, number, body, size) : -1;
        if (result < 0 && errno == EBADF && blocks)
            return pause(); /* another thread has closed it, which in the kernel does not end the wait */
        if (result >= 0 || errno != EAGAIN || waiting <= 0)
            return result;
    }
}

static int write_cm(int number, const void *buffer, size_t size)
{
    uint32_t command = 0;
    memcpy(&command, buffer, size < sizeof command ? size : sizeof command);
    if (command == CM_DESTROY_ID)
        link_call(HOLD_EVENTS, number, NULL, 0);
    /* An event is asked for before it is waited for, as the one that poll saw may be held by now. */
    int result = link_call(WRITE, number, buffer, size);
    return result < 0 && errno == EAGAIN && command == CM_GET_EVENT ? fetch_event(WRITE, number, buffer, size) : result;
}

/* Returns false if the post must go as an ordinary command, and wait for its answer. */
static bool ring_doorbell(int number, const void *buffer, size_t size)
{
    struct descriptor *entry = descriptor_peek(number);
    struct post_send post;
    if (!entry || entry->kind != VERBS || entry->generation != link_generation || size != sizeof post)
        return false;
    memcpy(&post, buffer, sizeof post);
    if (post.command != UVERBS_POST_SEND || post.request_count != 0 || post.qp_handle >= DOORBELLS)
        return false;
    unsigned char state = DOORBELL_RING;
    atomic_thread_fence(memory_order_seq_cst); /* the daemon must see the request if we see that it has yet to look */
    if (atomic_compare_exchange_strong(&entry->doorbells[post.qp_handle], &state, DOORBELL_RUNG))
        return link_call(DOORBELL, number, &post.qp_handle, sizeof post.qp_handle) == 0;
    return state == DOORBELL_RUNG;
}

EXPORT ssize_t write(int number, const void *buffer, size_t size)
{
    if (ring_doorbell(number, buffer, size))
        return size;
    struct descriptor *entry = descriptor_find(number);
    if (!entry)
        return next_write()(number, buffer, size);
    if (refuse_inherited(entry))
        return -1;
    int result = entry->kind == CM ? write_cm(number, buffer, size)
                                   : link_call(registers_usable_pages(buffer, size) ? WRITE_CHECKED : WRITE, number, buffer, size);
    return result < 0 ? -1 : (ssize_t)size;
}

EXPORT ssize_t read(int number, void *buffer, size_t size)
{
    struct descriptor *entry = descriptor_find(number);
    if (!entry)
        return next_read()(number, buffer, size);
    if (refuse_inherited(entry))
        return -1;
    uint64_t where[] = {(uintptr_t)buffer, size};
    return (entry->kind == EVENTS ? fetch_event : link_call)(READ, number, where, sizeof where);
}

EXPORT ssize_t __read_chk(int number, void *buffer, size_t size, size_t room)
{
    return size <= room ? read(number, buffer, size) : NEXT(__read_chk)(number, buffer, size, room);
}

EXPORT int close(int number)
{
    if (link_owns(number) && link_is_own_process())
        return 0; /* a program that closes every number does not mean this one */
    struct descriptor *entry = descriptor_find(number);
    if (entry && link_is_own_process()) {
        entry->kind = ORDINARY;
        if (entry->doorbells)
            munmap((void *)entry->doorbells, DOORBELLS);
        if (entry->generation == link_generation)
            link_call(CLOSE, number, NULL, 0);
    }
    return next_close()(number);
}

/* libibverbs falls back to write commands when the first ioctl is refused in this way. */
EXPORT int ioctl(int number, unsigned long command, ...)
{
    struct descriptor *entry = descriptor_find(number);
    if (entry && entry->kind == VERBS) {
        errno = ENOTTY;
        return -1;
    }
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    return NEXT(ioctl)(number, command, argument);
}

/* Where the kernel answers this, even with no devices, libibverbs never looks in sysfs. */
EXPORT int socket(int family, int type, int protocol)
{
    if (family == AF_NETLINK && protocol == NETLINK_RDMA_PROTOCOL) {
        errno = EPROTONOSUPPORT;
        return -1;
    }
    return NEXT(socket)(family, type, protocol);
}

/* By its name, so that a duplicate counts too. */
static bool is_ring_file(int number)
{
    char path[32], name[sizeof "/memfd:" RING_FILE " " - 1];
    snprintf(path, sizeof path, "/proc/self/fd/%d", number);
    return readlink(path, name, sizeof name) == sizeof name && memcmp(name, "/memfd:" RING_FILE " ", sizeof name) == 0;
}

/* The libraries check that they have opened the character device that sysfs names. */
static int status_of(int number, void *result)
{
    struct stat *status = result;
    if (syscall(SYS_fstat, number, status) < 0)
        return -1;
    struct descriptor *entry = descriptor_peek(number);
    bool cm = entry && entry->kind == CM && entry->inode == status->st_ino;
    if (cm || (S_ISREG(status->st_mode) && status->st_nlink == 0 && is_ring_file(number))) {
        status->st_mode = S_IFCHR | 0666;
        status->st_rdev = cm ? makedev(10, 260) : makedev(231, 192);
    }
    return 0;
}

EXPORT int fstat(int number, struct stat *status)
{
    return status_of(number, status);
}

EXPORT int fstat64(int number, struct stat64 *status)
{
    return status_of(number, status);
}

/* What programs call that were built against glibc before 2.33. */
EXPORT int __fxstat(int version __attribute__((unused)), int number, struct stat *status)
{
    return status_of(number, status);
}

EXPORT int __fxstat64(int version __attribute__((unused)), int number, struct stat64 *status)
{
    return status_of(number, status);
}
