/* Which addresses an id can take, which ids can share a port, and which requests reach a listener. */
#include <endian.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "support/ucma_text.h"

static const char *const hosts[] = {"0.0.0.0", "127.0.0.1", IPV4_ADDRESS, "::", "::1", IPV6_ADDRESS, SCOPED_ADDRESS};

static const char *await_event(int channel)
{
    poll(&(struct pollfd){.fd = channel, .events = POLLIN}, 1, PATIENCE_MILLIS);
    return drain_events(channel);
}

SCENARIO(binding)
{
    const char *const all[] = {"0.0.0.0",
                               "0.1.2.3",
                               "127.0.0.1",
                               "127.8.9.10",
                               IPV4_ADDRESS,
                               ABSENT_IPV4_ADDRESS,
                               "239.1.2.3",
                               "255.255.255.255",
                               "::",
                               "::1",
                               IPV6_ADDRESS,
                               "fd00:4791::40",
                               "::ffff:" IPV4_ADDRESS,
                               "::ffff:127.0.0.1",
                               "::ffff:0.0.0.0",
                               LINK_LOCAL_ADDRESS,
                               SCOPED_ADDRESS,
                               LINK_LOCAL_ADDRESS "%lo",
                               "fe80::40%" INTERFACE,
                               "ib:::",
                               "ib:::1",
                               "ib:" LINK_LOCAL_ADDRESS};
    const int spaces[] = {RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB, RDMA_PS_IPOIB};
    int channel = open_channel();
    for (size_t s = 0; s < COUNT_OF(spaces); s++) {
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            struct id id = make_id(channel, spaces[s]);
            int error = bind_address(id, address_of(all[i], SERVICE_PORT));
            const char *shown = error ? error_name(error) : addresses_text(id);
            observe(text("%s in space %x", all[i], spaces[s]), "%s", shown);
            MUST(destroy_id(id, NULL) == 0);
        }
    }
}

SCENARIO(after_a_failed_bind)
{
    struct id id = make_id(open_channel(), RDMA_PS_TCP);
    observe_error("absent address", bind_address(id, address_of(ABSENT_IPV4_ADDRESS, SERVICE_PORT)));
    observe("addresses", "%s", addresses_text(id));
    observe_error("own address", bind_address(id, address_of(IPV4_ADDRESS, 0)));
    observe_id("bound", id);
}

/* librdmacm sends this once, and keeps to the older commands if it fails. */
SCENARIO(probe_for_infiniband)
{
    struct id id = make_id(open_channel(), RDMA_PS_IB);
    union address any = address_of("ib:::", 0);
    any.ib.service_mask = htobe64(~0xffffULL);
    observe_error("bind", bind_address(id, any));
    observe_id("bound", id);
}

/* Observes one row: how each host fares beside the first. */
static void share_port(const char *first_host, int option, bool on_first, bool on_second)
{
    int channel = open_channel();
    struct id first = make_id(channel, RDMA_PS_TCP);
    MUST(!on_first || set_flag(first, option, 1) == 0);
    MUST(bind_address(first, address_of(first_host, SERVICE_PORT)) == 0);
    char row[512] = "";
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        struct id second = make_id(channel, RDMA_PS_TCP);
        MUST(!on_second || set_flag(second, option, 1) == 0);
        int error = bind_address(second, address_of(hosts[i], SERVICE_PORT));
        strcat(row, error ? text(" %s", error_name(error)) : text(" ok/%s", error_name(listen_on(second, 0))));
        MUST(destroy_id(second, NULL) == 0);
    }
    observe(text("%s, option on first %d and second %d", first_host, on_first, on_second), "%s", row + 1);
    close(channel);
}

static void share_ports(int option)
{
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        for (int choice = 0; choice < 4; choice++)
            share_port(hosts[i], option, choice & 1, choice & 2);
    }
}

SCENARIO(sharing_with_reuseaddr)
{
    share_ports(RDMA_OPTION_ID_REUSEADDR);
}

SCENARIO(sharing_with_afonly)
{
    share_ports(RDMA_OPTION_ID_AFONLY);
}

static struct id make_willing(int channel)
{
    struct id id = make_id(channel, RDMA_PS_TCP);
    MUST(set_flag(id, RDMA_OPTION_ID_REUSEADDR, 1) == 0);
    return id;
}

SCENARIO(a_listener_shares_nothing)
{
    int channel = open_channel();
    union address address = address_of(IPV4_ADDRESS, SERVICE_PORT);
    struct id first = make_willing(channel), second = make_willing(channel);
    MUST(bind_address(first, address) == 0 && bind_address(second, address) == 0);
    observe_error("listen beside another id", listen_on(first, 0));
    MUST(destroy_id(second, NULL) == 0);
    observe_error("listen alone", listen_on(first, 0));
    observe_error("bind beside the listener", bind_address(make_willing(channel), address));
    observe_error("bind in another space", bind_address(make_id(channel, RDMA_PS_UDP), address));

    struct id connector = make_id(open_channel(), RDMA_PS_TCP);
    route_to(connector, IPV4_ADDRESS, SERVICE_PORT);
    MUST(connect_with(connector, usual_parameters()) == 0);
    expect_request(channel);
    MUST(destroy_id(first, NULL) == 0);
    observe_error("bind beside a request of the old listener", bind_address(make_id(channel, RDMA_PS_TCP), address));
}

SCENARIO(connectors_share_a_port)
{
    int server = open_channel(), client = open_channel();
    make_listener(server, RDMA_PS_TCP, IPV4_ADDRESS, SERVICE_PORT);
    for (int i = 0; i < 2; i++) {
        struct id id = make_willing(client);
        MUST(bind_address(id, address_of(IPV4_ADDRESS, SERVICE_PORT + 1)) == 0);
        route_to(id, IPV4_ADDRESS, SERVICE_PORT);
        MUST(connect_with(id, usual_parameters()) == 0);
        const char *shown = addresses_text(expect_request(server));
        observe(text("request %d", i), "%s", shown);
    }
}

static void resolve(int space, const char *source, const char *destination)
{
    struct id id = make_id(open_channel(), space);
    char subject[128];
    strcpy(subject, text("%s to %s", source ?: "nothing", destination));
    int error = resolve_address(id, address_of(source, 0), address_of(destination, SERVICE_PORT));
    observe(subject, "%s", error ? error_name(error) : await_event(id.channel));
    const char *shown = addresses_text(id);
    observe(text("%s, addresses", subject), "%s", shown);
    error = resolve_route(id, 1000);
    observe(text("%s, route", subject), "%s", error ? error_name(error) : await_event(id.channel));
    close(id.channel);
}

SCENARIO(resolving)
{
    resolve(RDMA_PS_TCP, NULL, IPV4_ADDRESS);
    resolve(RDMA_PS_TCP, NULL, IPV6_ADDRESS);
    resolve(RDMA_PS_TCP, NULL, SCOPED_ADDRESS);
    resolve(RDMA_PS_TCP, "0.0.0.0", IPV4_ADDRESS);
    resolve(RDMA_PS_TCP, "::", IPV6_ADDRESS);
    resolve(RDMA_PS_TCP, IPV4_ADDRESS, IPV4_ADDRESS);
    resolve(RDMA_PS_TCP, SCOPED_ADDRESS, SCOPED_ADDRESS);
    resolve(RDMA_PS_TCP, IPV4_ADDRESS, IPV6_ADDRESS);
    resolve(RDMA_PS_TCP, "::", IPV4_ADDRESS);
    resolve(RDMA_PS_TCP, ABSENT_IPV4_ADDRESS, IPV4_ADDRESS);
    resolve(RDMA_PS_TCP, NULL, "::ffff:" IPV4_ADDRESS);
    resolve(RDMA_PS_TCP, IPV4_ADDRESS, "0.0.0.0");
    resolve(RDMA_PS_TCP, IPV4_ADDRESS, "127.0.0.1");
    resolve(RDMA_PS_UDP, IPV4_ADDRESS, "239.1.2.3");
}

SCENARIO(resolving_loopback)
{
    resolve(RDMA_PS_TCP, NULL, "0.0.0.0");
    resolve(RDMA_PS_TCP, NULL, "127.0.0.1");
    resolve(RDMA_PS_TCP, NULL, "127.8.9.10");
    resolve(RDMA_PS_TCP, NULL, "::");
    resolve(RDMA_PS_TCP, NULL, "::1");
}

SCENARIO(resolving_infiniband)
{
    resolve(RDMA_PS_IPOIB, NULL, IPV4_ADDRESS);
    resolve(RDMA_PS_IPOIB, NULL, "127.0.0.1");
    resolve(RDMA_PS_TCP, NULL, "ib:::");
    resolve(RDMA_PS_TCP, NULL, "ib:" LINK_LOCAL_ADDRESS);
    resolve(RDMA_PS_TCP, NULL, "ib:fe80::40");
    resolve(RDMA_PS_TCP, NULL, "ib:fd00:9::40");
}

SCENARIO(resolving_again_after_an_error)
{
    struct id id = make_id(open_channel(), RDMA_PS_TCP);
    struct rdma_ucm_resolve_ip command = {.id = id.handle, .timeout_ms = 200};
    command.dst_addr = address_of(ABSENT_IPV4_ADDRESS, SERVICE_PORT).v6;
    observe_error("absent address", COMMAND(id.channel, RESOLVE_IP, command, 0));
    observe("event", "%s", await_event(id.channel));
    observe("addresses", "%s", addresses_text(id));
    observe_error("bind", bind_address(id, address_of(IPV4_ADDRESS, 0)));
    route_to(id, IPV4_ADDRESS, SERVICE_PORT);
    observe("addresses in the end", "%s", addresses_text(id));
}

static void reach(int space, const char *listening_host, int afonly)
{
    int server = open_channel();
    struct id listener = make_id(server, space);
    MUST(afonly < 0 || set_flag(listener, RDMA_OPTION_ID_AFONLY, afonly) == 0);
    MUST(bind_address(listener, address_of(listening_host, SERVICE_PORT)) == 0 && listen_on(listener, 0) == 0);
    const char *const destinations[] = {IPV4_ADDRESS, IPV6_ADDRESS, SCOPED_ADDRESS};
    for (size_t i = 0; i < COUNT_OF(destinations); i++) {
        struct id connector = make_id(open_channel(), space);
        route_to(connector, destinations[i], SERVICE_PORT);
        MUST(connect_with(connector, usual_parameters()) == 0);
        settle();
        struct rdma_ucm_event_resp request;
        bool arrived = get_event(server, &request) == 0;
        const char *shown = arrived ? addresses_text((struct id){server, request.id}) : drain_events(connector.channel);
        observe(text("%s with AFONLY %s, asked at %s", listening_host,
                     afonly < 0 ? "unset"
                     : afonly   ? "on"
                                : "off",
                     destinations[i]),
                "%s", shown);
        close(connector.channel);
    }
    close(server);
}

SCENARIO(reaching_a_listener)
{
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        reach(RDMA_PS_TCP, hosts[i], -1);
    reach(RDMA_PS_TCP, "0.0.0.0", 0);
    reach(RDMA_PS_TCP, "::", 1);
}

SCENARIO(reaching_a_datagram_service)
{
    reach(RDMA_PS_UDP, IPV4_ADDRESS, -1);
    reach(RDMA_PS_UDP, "::", -1);
}
