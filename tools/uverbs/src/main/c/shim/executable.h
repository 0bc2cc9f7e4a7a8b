/* What a program's file tells about whether the shim will reach it. The supervisor uses this too. */
#ifndef JRXE_EXECUTABLE_H
#define JRXE_EXECUTABLE_H

#include <stdbool.h>

/* Whether running it gives this user capabilities. The dynamic loader then ignores LD_PRELOAD. */
bool executable_gains_capabilities(const char *path);

/* The same for a setuid or setgid file that changes the user or group. */
bool executable_changes_user(const char *path);

/* Whether it links libibverbs or librdmacm, or names them to load them later. */
bool executable_uses_verbs(const char *path);

/* Whether it looks for RDMA devices, and is static or written in Go, so that its system calls go past the shim. */
bool executable_reads_sysfs_directly(const char *path);

#endif
