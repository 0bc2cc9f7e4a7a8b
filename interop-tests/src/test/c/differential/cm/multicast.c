/* Joining and leaving groups. */
#include "support/ucma_text.h"

#define GROUP "239.1.2.3"

static struct id make_member(const char *host)
{
    struct id id = make_id(open_channel(), RDMA_PS_UDP);
    MUST(bind_address(id, address_of(host, 0)) == 0);
    return id;
}

static void try_group(const char *host, const char *group, int flags)
{
    struct id id = make_member(host);
    int error = join(id, address_of(group, 0), flags, NULL);
    settle();
    const char *outcome = error ? error_name(error) : next_event(id.channel, true);
    observe(text("%s joins %s with flags %d", host, group, flags), "%s", outcome);
    MUST(destroy_id(id, NULL) == 0);
}

SCENARIO(groups)
{
    try_group(IPV4_ADDRESS, GROUP, RDMA_MC_JOIN_FLAG_FULLMEMBER);
    try_group(IPV4_ADDRESS, GROUP, RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER);
    try_group(IPV4_ADDRESS, GROUP, RDMA_MC_JOIN_FLAG_RESERVED);
    try_group(IPV4_ADDRESS, "224.0.0.1", 0);
    try_group(IPV4_ADDRESS, "0.0.0.0", 0);
    try_group(IPV4_ADDRESS, IPV4_ADDRESS, 0);
    try_group(IPV4_ADDRESS, "ib:ff12::1", 0);
    try_group(IPV6_ADDRESS, "::", 0);
    try_group(IPV6_ADDRESS, "ff0e::1", 0);
}

SCENARIO(leaving)
{
    struct id id = make_member(IPV4_ADDRESS);
    uint32_t first, second, events_read = 9;
    MUST(join(id, address_of(GROUP, 0), 0, &first) == 0);
    struct rdma_ucm_event_resp event = expect(id.channel, MULTICAST_JOIN);
    observe("the event names the membership", "%d", event.id == first && event.uid == USER_HANDLE);
    observe_error("joining the same group again", join(id, address_of(GROUP, 0), 0, &second));
    settle();
    observe_error("leaving on another channel", leave(open_channel(), second, NULL));
    observe_error("leaving before the event is read", leave(id.channel, second, &events_read));
    observe("its events read", "%u", events_read);
    observe("events left", "%s", drain_events(id.channel));
    observe_error("leaving twice", leave(id.channel, second, NULL));

    MUST(migrate_id(&id, open_channel(), &events_read) == 0);
    observe("the id's events read", "%u", events_read);
    observe_error("leaving after a migration", leave(id.channel, first, &events_read));
    observe("the first's events read", "%u", events_read);

    MUST(join(id, address_of(GROUP, 0), 0, &first) == 0 && destroy_id(id, NULL) == 0);
    observe_error("leaving after the id has gone", leave(id.channel, first, NULL));
    observe("events in the end", "%s", drain_events(id.channel));
}

SCENARIO(order_of_events)
{
    struct id member = make_member(IPV4_ADDRESS);
    struct id other = make_id(member.channel, RDMA_PS_TCP);
    MUST(resolve_address(other, address_of(NULL, 0), address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0);
    settle();
    MUST(join(member, address_of(GROUP, 0), 0, NULL) == 0);
    settle();
    MUST(resolve_route(other, 1000) == 0);
    settle();
    observe("events", "%s", drain_events(member.channel));
}
