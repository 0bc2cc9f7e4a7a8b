/* Socket addresses from and to text. */
#ifndef ADDRESSES_H
#define ADDRESSES_H

#include <netinet/in.h>
#include <stdint.h>

#include "scenario.h"

#define LINK_LOCAL_ADDRESS "fe80::ff:fe00:11"
#define SCOPED_ADDRESS LINK_LOCAL_ADDRESS "%" INTERFACE

/* Scenarios listen on the first port and on those just above it. Nothing ever listens on the second. */
enum { SERVICE_PORT = 7471, CLOSED_PORT = 7400 };

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_storage storage;
    struct {
        uint16_t family, pkey;
        uint32_t flow_info;
        struct in6_addr gid;
        uint64_t service_id, service_mask, scope;
    } ib;
};

/* IPv4, IPv6 with an optional %interface, or "ib:" and a GID for AF_IB. NULL gives an address without a family. */
union address address_of(const char *host, int port);

/* 0 for an unknown family. */
int size_of(const union address *address);

int port_of(const union address *address);

/* The kernel picks ephemeral ports at random, so those are not shown. */
const char *address_text(const void *address);
const char *gid_text(const void *gid);

#endif
