/* Finds the device's files among the descriptors that a program starts with. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "attributes.h"
#include "device.h"
#include "link.h"
#include "run_directory.h"
#include "tree.h"

#define RING_PATH "/memfd:" RING_FILE " (deleted)"

struct linux_dirent64 {
    uint64_t inode, offset;
    uint16_t length;
    uint8_t type;
    char name[];
};

static bool leads_to_daemon(int number)
{
    struct sockaddr_un peer = {0};
    size_t length = strlen(run_directory());
    return getpeername(number, (struct sockaddr *)&peer, &(socklen_t){sizeof peer - 1}) == 0 &&
           peer.sun_family == AF_UNIX && strncmp(peer.sun_path, run_directory(), length) == 0 &&
           strcmp(peer.sun_path + length, "/socket") == 0;
}

/* Of the event descriptors, only the CM's can be opened without O_CLOEXEC. */
static void recognise(int number)
{
    char path[PATH_BYTES];
    if (tree_file_of(number, path)) {
        attribute_inherited(number, path);
        return;
    }
    bool has_path = tree_path_of(number, path);
    if (has_path ? strcmp(path, RING_PATH) != 0 : !leads_to_daemon(number))
        return;
    struct descriptor *entry = descriptor_add(number, has_path ? VERBS : CM);
    if (entry) {
        entry->access = O_RDWR;
        descriptor_mark_inherited(entry);
    }
}

/* Another library's constructor may have opened the device already. */
__attribute__((constructor)) static void recognise_all(void)
{
    int saved = errno;
    int folder = syscall(SYS_openat, AT_FDCWD, "/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    _Alignas(struct linux_dirent64) char entries[2048];
    for (long size; folder >= 0 && (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += ((struct linux_dirent64 *)&entries[at])->length) {
            const char *name = ((struct linux_dirent64 *)&entries[at])->name;
            int number = atoi(name);
            if (name[0] != '.' && number != folder && !descriptor_peek(number) && !link_owns(number))
                recognise(number);
        }
    }
    if (folder >= 0)
        syscall(SYS_close, folder);
    errno = saved;
}
