/* The shim stands in for the kernel's RDMA user interface, by functions that hide those of the C library. */
#ifndef JRXE_SHIM_H
#define JRXE_SHIM_H

#include <dlfcn.h>

#define EXPORT __attribute__((visibility("default")))

/* The function that the shim's own one of this name hides. */
#define NEXT(name)                                                                                                     \
    ({                                                                                                                 \
        static void *_Atomic next;                                                                                     \
        if (!next)                                                                                                     \
            next = dlsym(RTLD_NEXT, #name);                                                                            \
        (__typeof__(&name))next;                                                                                       \
    })

/* Defines next_NAME() for a function that signal handlers call, where a first look-up could deadlock. */
#define FOUND_EARLY(name)                                                                                              \
    static __typeof__(&name) next_##name(void)                                                                         \
    {                                                                                                                  \
        return NEXT(name);                                                                                             \
    }                                                                                                                  \
    __attribute__((constructor)) static void find_##name(void)                                                         \
    {                                                                                                                  \
        next_##name();                                                                                                 \
    }

#endif
