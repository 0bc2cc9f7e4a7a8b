/* The shim stands in for the kernel's RDMA user interface, and forwards all of it to jrxe's daemon. */
#ifndef JRXE_SHIM_H
#define JRXE_SHIM_H

#include <dlfcn.h>
#include <limits.h>

#include "run_directory.h"

#define EXPORT __attribute__((visibility("default")))

/* The function that the shim's own one of this name hides. */
#define NEXT(name)                                                                                                     \
    ({                                                                                                                 \
        static void *_Atomic next;                                                                                     \
        if (!next)                                                                                                     \
            next = dlsym(RTLD_NEXT, #name);                                                                            \
        (__typeof__(&name))next;                                                                                       \
    })

/* redirect.c */

/* The path itself, or its place in the run's tree, which is then written to the buffer. */
const char *redirect(const char *path, char buffer[PATH_MAX]);

/* The same for a file that is about to be read. */
const char *redirect_fresh(const char *path, char buffer[PATH_MAX]);

/* device.c */

/* Returns NOT_A_DEVICE, or what open would. */
int open_device(const char *path, int flags);

enum { NOT_A_DEVICE = -2 };

#endif
