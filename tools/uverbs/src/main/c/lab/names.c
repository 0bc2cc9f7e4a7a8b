/* The host's own name, and the names of the others. Each stands for the address of its host's first NIC. */
#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "../shim/run_directory.h"
#include "../shim/shim.h"
#include "nics.h"

EXPORT int uname(struct utsname *names)
{
    int result = syscall(SYS_uname, names);
    if (result == 0)
        snprintf(names->nodename, sizeof names->nodename, "%s", host_name());
    return result;
}

EXPORT int gethostname(char *name, size_t room)
{
    strncpy(name, host_name(), room);
    if (strlen(host_name()) < room)
        return 0;
    errno = ENAMETOOLONG;
    return -1;
}

static int family_of(const struct nic *nic)
{
    return IN6_IS_ADDR_V4MAPPED(&nic->address) ? AF_INET : AF_INET6;
}

/* The C library does the rest, and asks no name server for an address in digits. */
static const char *digits_of(const struct nic *nic, char digits[INET6_ADDRSTRLEN])
{
    return inet_ntop(family_of(nic), &nic->address.s6_addr32[family_of(nic) == AF_INET ? 3 : 0], digits,
                     INET6_ADDRSTRLEN);
}

static const struct nic *nic_of_bytes(int family, const void *bytes, size_t size)
{
    struct in6_addr address = {.s6_addr32 = {0, 0, htonl(0xFFFF), 0}};
    if (!bytes || (family != AF_INET && family != AF_INET6) || size != (family == AF_INET ? 4 : sizeof address))
        return NULL;
    memcpy(address.s6_addr + sizeof address - size, bytes, size);
    return nic_at(&address);
}

EXPORT int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found)
{
    struct addrinfo wanted = hints ? *hints : (struct addrinfo){.ai_flags = AI_V4MAPPED};
    wanted.ai_flags &= ~AI_ADDRCONFIG; /* that would go by the machine's interfaces */
    const struct nic *nic = wanted.ai_flags & AI_NUMERICHOST ? NULL : nic_of_name(name);
    char digits[INET6_ADDRSTRLEN];
    int result = NEXT(getaddrinfo)(nic ? digits_of(nic, digits) : name, service, &wanted, found);
#ifdef __GLIBC__ /* musl keeps the name in the list's own block */
    if (nic && result == 0 && (*found)->ai_canonname) {
        free((*found)->ai_canonname);
        (*found)->ai_canonname = strdup(nic->host);
    }
#endif
    return result;
}

EXPORT int getnameinfo(const struct sockaddr *address, socklen_t size, char *name, socklen_t room, char *service,
                       socklen_t service_room, int flags)
{
    const struct nic *nic = NULL;
    if (address && name && room > 0 && !(flags & NI_NUMERICHOST)) {
        if (size >= sizeof(struct sockaddr_in) && address->sa_family == AF_INET)
            nic = nic_of_bytes(AF_INET, &((const struct sockaddr_in *)address)->sin_addr, 4);
        else if (size >= sizeof(struct sockaddr_in6) && address->sa_family == AF_INET6)
            nic = nic_at(&((const struct sockaddr_in6 *)address)->sin6_addr);
    }
    if (!nic)
        return NEXT(getnameinfo)(address, size, name, room, service, service_room, flags);
    if ((socklen_t)snprintf(name, room, "%s", nic->host) >= room)
        return EAI_OVERFLOW;
    return NEXT(getnameinfo)(address, size, NULL, 0, service, service_room, flags & ~NI_NAMEREQD);
}

static struct hostent *named_for(const struct nic *nic, struct hostent *entry)
{
    if (nic && entry)
        entry->h_name = (char *)nic->host;
    return entry;
}

EXPORT struct hostent *gethostbyname2(const char *name, int family)
{
    const struct nic *nic = nic_of_name(name);
    char digits[INET6_ADDRSTRLEN];
    return named_for(nic, NEXT(gethostbyname2)(nic ? digits_of(nic, digits) : name, family));
}

EXPORT struct hostent *gethostbyname(const char *name)
{
    return nic_of_name(name) ? gethostbyname2(name, AF_INET) : NEXT(gethostbyname)(name);
}

EXPORT struct hostent *gethostbyaddr(const void *address, socklen_t size, int family)
{
    const struct nic *nic = nic_of_bytes(family, address, size);
    char digits[INET6_ADDRSTRLEN];
    return nic ? named_for(nic, gethostbyname2(digits_of(nic, digits), family_of(nic)))
               : NEXT(gethostbyaddr)(address, size, family);
}

#define ROOM_FOR_ENTRY struct hostent *entry, char *buffer, size_t room, struct hostent **found, int *error

static int look_up(const struct nic *nic, int family, ROOM_FOR_ENTRY)
{
    char digits[INET6_ADDRSTRLEN];
    int result = NEXT(gethostbyname2_r)(digits_of(nic, digits), family, entry, buffer, room, found, error);
    named_for(nic, result == 0 ? *found : NULL);
    return result;
}

EXPORT int gethostbyname2_r(const char *name, int family, ROOM_FOR_ENTRY)
{
    const struct nic *nic = nic_of_name(name);
    return nic ? look_up(nic, family, entry, buffer, room, found, error)
               : NEXT(gethostbyname2_r)(name, family, entry, buffer, room, found, error);
}

EXPORT int gethostbyname_r(const char *name, ROOM_FOR_ENTRY)
{
    const struct nic *nic = nic_of_name(name);
    return nic ? look_up(nic, AF_INET, entry, buffer, room, found, error)
               : NEXT(gethostbyname_r)(name, entry, buffer, room, found, error);
}

EXPORT int gethostbyaddr_r(const void *address, socklen_t size, int family, ROOM_FOR_ENTRY)
{
    const struct nic *nic = nic_of_bytes(family, address, size);
    return nic ? look_up(nic, family_of(nic), entry, buffer, room, found, error)
               : NEXT(gethostbyaddr_r)(address, size, family, entry, buffer, room, found, error);
}

#ifdef __GLIBC__
EXPORT int __gethostname_chk(char *name, size_t room, size_t real_room)
{
    return room > real_room ? NEXT(__gethostname_chk)(name, room, real_room) : gethostname(name, room);
}
#endif
