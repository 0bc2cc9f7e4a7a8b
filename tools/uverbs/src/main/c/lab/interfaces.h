/* The network interfaces of this process's host: lo, and then eth0, eth1 and so on. */
#ifndef JRXE_INTERFACES_H
#define JRXE_INTERFACES_H

#include <stdbool.h>
#include <stddef.h>

/* 0 if there is none. The name need not end within the size. */
unsigned interface_index(const char *name, size_t size);

/* Returns false if the ioctl is not about the host's interfaces. */
bool interface_control(unsigned command, void *argument, int *result);

#endif
