/*
 * Carries the hosts' TCP and UDP over the machine's loopback interface. All the addresses of a host stand for one real
 * address, so the kernel keeps each host's ports apart from the others'.
 */
#ifndef JRXE_ADDRESSES_H
#define JRXE_ADDRESSES_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

struct socket_address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_storage room;
    };
    socklen_t size;
};

/* What the next two have made of an address. REFUSED comes with errno. */
enum translation { REFUSED = -1, NOT_OF_LAB, TRANSLATED };

/* Binds the socket, unless the address is not of the lab. */
enum translation address_bind(int socket, const struct sockaddr *address, socklen_t size);

/* Finds the real destination, and gives the socket a source on its host. */
enum translation address_towards(int socket, const struct sockaddr *address, socklen_t size, bool connects,
                                 struct socket_address *real);

/* A socket that listens without a port would get one on every address of the machine. */
int address_before_listen(int socket);

/* Each turns an address that the kernel has given for the socket into the one that the program knows. */
void address_show_own(int socket, struct socket_address *address);
void address_show_peer(int socket, struct socket_address *address);

/* Whether a new connection was meant for another address of the host than the one that its listener is bound to. */
bool address_is_misdirected(int socket);

#endif
