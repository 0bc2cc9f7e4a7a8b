#include "addresses.h"

#include <arpa/inet.h>
#include <endian.h>
#include <net/if.h>
#include <netdb.h>
#include <string.h>

enum { FIRST_EPHEMERAL_PORT = 32768, TCP_SERVICES = 0x01060000 };

union address address_of(const char *host, int port)
{
    union address address;
    memset(&address, 0, sizeof address);
    if (host && strncmp(host, "ib:", 3) == 0) {
        address.ib.family = AF_IB;
        address.ib.pkey = 0xffff;
        address.ib.service_id = htobe64(TCP_SERVICES | port);
        address.ib.service_mask = UINT64_MAX;
        MUST(inet_pton(AF_INET6, host + 3, &address.ib.gid) == 1);
    } else if (host) {
        struct addrinfo *found;
        MUST(getaddrinfo(host, NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, &found) == 0);
        memcpy(&address, found->ai_addr, found->ai_addrlen);
        freeaddrinfo(found);
        address.v4.sin_port = htons(port);
    }
    return address;
}

int size_of(const union address *address)
{
    switch (address->any.sa_family) {
    case AF_INET:
        return sizeof address->v4;
    case AF_INET6:
        return sizeof address->v6;
    case AF_IB:
        return sizeof address->ib;
    default:
        return 0;
    }
}

int port_of(const union address *address)
{
    return address->any.sa_family == AF_IB ? (uint16_t)be64toh(address->ib.service_id) : ntohs(address->v4.sin_port);
}

const char *gid_text(const void *gid)
{
    char written[INET6_ADDRSTRLEN];
    return text("%s", inet_ntop(AF_INET6, gid, written, sizeof written));
}

const char *address_text(const void *bytes)
{
    const union address *address = bytes;
    const char *port = port_of(address) >= FIRST_EPHEMERAL_PORT ? "ephemeral" : text("%d", port_of(address));
    char host[INET6_ADDRSTRLEN], scope[IF_NAMESIZE] = "";
    switch (address->any.sa_family) {
    case AF_INET:
        return text("%s port %s", inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host), port);
    case AF_INET6:
        if_indextoname(address->v6.sin6_scope_id, scope);
        inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host);
        return text("%s%s%s port %s", host, *scope ? "%" : "", scope, port);
    case AF_IB:
        inet_ntop(AF_INET6, &address->ib.gid, host, sizeof host);
        return text("ib:%s pkey %x space %x port %s", host, address->ib.pkey,
                    (unsigned)(be64toh(address->ib.service_id) >> 16), port);
    default:
        return text("family %d", address->any.sa_family);
    }
}
