/*
 * Netlink sockets that the daemon answers in the kernel's place. Each is a real one of the protocol that is for
 * processes alone, to which the shim sends the answers. So polling and reading it need no help.
 */
#ifndef JRXE_NETLINK_H
#define JRXE_NETLINK_H

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/uio.h>

/* Whether the protocol would tell of the machine's devices or interfaces in place of the run's. */
bool netlink_takes(int protocol);

/* As socket(AF_NETLINK, type, protocol). */
int netlink_open(int type, int protocol);

/* This makes no system call in a process that has opened none. */
bool netlink_owns(int socket);

int netlink_bind(int socket, const struct sockaddr *address, socklen_t size);
ssize_t netlink_send(int socket, const void *bytes, size_t length);
ssize_t netlink_send_parts(int socket, const struct iovec *parts, size_t count);

/* Makes a sender's address that of the kernel. */
void netlink_show_kernel(struct sockaddr *sender);

#endif
