/* The calls that duplicate, close and control descriptors. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "device.h"
#include "link.h"
#include "shim.h"
#ifdef JRXE_LAB
#include "../lab/interfaces.h"
#endif

FOUND_EARLY(close)
FOUND_EARLY(dup)
FOUND_EARLY(dup2)
FOUND_EARLY(dup3)

/* In this file, nothing is noted in the child of a vfork, whose table is still its parent's. */
static void before_close(int number)
{
    struct descriptor *entry = descriptor_peek(number);
    if (!entry || !link_is_own_process())
        return;
    if (descriptor_find(number))
        device_closing(number, entry);
    entry->kind = ORDINARY;
}

EXPORT int close(int number)
{
    if (link_owns(number) && link_is_own_process())
        return 0; /* a program that closes every number does not mean this one */
    before_close(number);
    return next_close()(number);
}

static int after_duplicate(int from, int to)
{
    const struct descriptor *entry = descriptor_peek(from);
    if (to < 0 || to == from || !entry || !link_is_own_process())
        return to;
    if (entry->kind == ATTRIBUTE) {
        descriptor_add(to, ATTRIBUTE);
    } else if (descriptor_find(from) && !device_duplicated(from, entry, to)) {
        int error = errno;
        syscall(SYS_close, to);
        errno = error;
        return -1;
    }
    return to;
}

static void before_replace(int from, int to)
{
    if (from != to && descriptor_peek(to) && inode_of(from) != 0)
        before_close(to);
}

EXPORT int dup(int from)
{
    return after_duplicate(from, next_dup()(from));
}

EXPORT int dup2(int from, int to)
{
    before_replace(from, to);
    return after_duplicate(from, next_dup2()(from, to));
}

EXPORT int dup3(int from, int to, int flags)
{
    if (!(flags & ~O_CLOEXEC))
        before_replace(from, to);
    return after_duplicate(from, next_dup3()(from, to, flags));
}

static int after_control(int number, int command, int result)
{
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        return after_duplicate(number, result);
    const struct descriptor *entry = command == F_GETFL && result >= 0 ? descriptor_find(number) : NULL;
    return entry ? (result & ~O_ACCMODE) | entry->access : result;
}

#define TAKE_ARGUMENT                                                                                                  \
    va_list rest;                                                                                                      \
    va_start(rest, command);                                                                                           \
    void *argument = va_arg(rest, void *);                                                                             \
    va_end(rest)

#define CONTROLS(name)                                                                                                 \
    FOUND_EARLY(name)                                                                                                  \
    EXPORT int name(int number, int command, ...)                                                                      \
    {                                                                                                                  \
        TAKE_ARGUMENT;                                                                                                 \
        return after_control(number, command, next_##name()(number, command, argument));                               \
    }

CONTROLS(fcntl)

#ifdef __GLIBC__
CONTROLS(fcntl64)
typedef unsigned long ioctl_command;
#else
typedef int ioctl_command;
#endif

/* ibv_advise_mr has no write command to fall back to, so its caller sees the errno. */
static bool is_advice(ioctl_command command, const void *argument)
{
    enum { OBJECT_MR = 7, METHOD_ADVISE_MR = 2 };
    const struct {
        uint16_t length, object, method;
    } *header = argument;
    return (unsigned)command == _IOWR(0x1B, 1, uint64_t[3]) && header && header->object == OBJECT_MR &&
           header->method == METHOD_ADVISE_MR;
}

/* libibverbs falls back to write commands when its first ioctl is refused in this way. */
EXPORT int ioctl(int number, ioctl_command command, ...)
{
    TAKE_ARGUMENT;
#ifdef JRXE_LAB
    int result;
    if (interface_control(command, argument, &result))
        return result;
#endif
    bool for_any_file = command == FIONBIO || command == FIOASYNC || command == FIOCLEX || command == FIONCLEX;
    if (for_any_file || !descriptor_find(number))
        return NEXT(ioctl)(number, command, argument);
    errno = is_advice(command, argument) ? EOPNOTSUPP : ENOTTY;
    return -1;
}

/* Programs look for these two at run time, so they are defined only where the C library has them. */
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
/* Returns the link's number if it lies in the range, where it must be spared, or else -1. */
static int before_close_range(unsigned first, unsigned last)
{
    for (int number = descriptor_next(first); number >= 0 && (unsigned)number <= last;
         number = descriptor_next(number + 1))
        before_close(number);
    int link = link_descriptor();
    return link >= 0 && (unsigned)link >= first && (unsigned)link <= last && link_is_own_process() ? link : -1;
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    enum { ONLY_AT_EXEC = 1 << 2 };
    int link = flags & ONLY_AT_EXEC ? -1 : before_close_range(first, last);
    if (link < 0)
        return NEXT(close_range)(first, last, flags);
    int result = (unsigned)link > first ? NEXT(close_range)(first, link - 1, flags) : 0;
    return result == 0 && (unsigned)link < last ? NEXT(close_range)(link + 1, last, flags) : result;
}

EXPORT void closefrom(int first)
{
    first = first < 0 ? 0 : first;
    int link = before_close_range(first, UINT_MAX);
    for (int number = first; number < link; number++)
        next_close()(number);
    NEXT(closefrom)(link < 0 ? first : link + 1);
}
#endif
