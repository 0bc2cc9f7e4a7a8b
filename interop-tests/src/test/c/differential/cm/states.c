/* Every command in every state of an id: its result, and the events that it causes at both ends. */
#include <unistd.h>

#include "support/ucma_text.h"

static int try_bind(struct id id)
{
    return bind_address(id, address_of(IPV4_ADDRESS, SERVICE_PORT + 1));
}

static int try_listen(struct id id)
{
    return listen_on(id, 1);
}

static int try_resolve_address(struct id id)
{
    return resolve_address(id, address_of(NULL, 0), address_of(IPV4_ADDRESS, SERVICE_PORT));
}

static int try_resolve_route(struct id id)
{
    return resolve_route(id, 1000);
}

static int try_connect(struct id id)
{
    return connect_with(id, usual_parameters());
}

static int try_accept(struct id id)
{
    return accept_with(id, usual_parameters(), USER_HANDLE);
}

static int try_reject(struct id id)
{
    return reject(id, 0, 4);
}

static int try_notify(struct id id)
{
    return notify(id, COMM_EST);
}

static int try_join(struct id id)
{
    return join(id, address_of("239.1.2.3", 0), RDMA_MC_JOIN_FLAG_FULLMEMBER, NULL);
}

static int try_destroy(struct id id)
{
    return destroy_id(id, NULL);
}

static const struct {
    const char *name;
    int (*make)(struct id);
    bool may_reject;
} calls[] = {
    {"bind", try_bind, false},
    {"listen", try_listen, false},
    {"resolve address", try_resolve_address, false},
    {"resolve route", try_resolve_route, false},
    {"connect", try_connect, false},
    {"accept", try_accept, true},
    {"establish", establish, true},
    {"reject", try_reject, true},
    {"disconnect", disconnect, false},
    {"notify", try_notify, false},
    {"join", try_join, false},
    {"destroy", try_destroy, false},
};

/* These leave an id in its state, so one id serves them all. */
static void observe_options(struct id id)
{
    observe_error("clear REUSEADDR", set_flag(id, RDMA_OPTION_ID_REUSEADDR, 0));
    observe_error("set REUSEADDR", set_flag(id, RDMA_OPTION_ID_REUSEADDR, 1));
    observe_error("set AFONLY", set_flag(id, RDMA_OPTION_ID_AFONLY, 1));
    observe_error("set TOS", set_byte(id, RDMA_OPTION_ID_TOS, 32));
    observe_error("set ACK_TIMEOUT", set_byte(id, RDMA_OPTION_ID_ACK_TIMEOUT, 12));
    uint32_t events_read = 0;
    observe_error("migrate", migrate_id(&id, id.channel, &events_read));
    observe("events read", "%u", events_read);
}

static struct id idle(struct pair pair, int space)
{
    return make_id(pair.connector.channel, space);
}

static struct id bound_to(const char *host, struct pair pair, int space)
{
    struct id id = idle(pair, space);
    MUST(bind_address(id, address_of(host, SERVICE_PORT + 2)) == 0);
    return id;
}

static struct id bound(struct pair pair, int space)
{
    return bound_to(IPV4_ADDRESS, pair, space);
}

static struct id bound_anywhere(struct pair pair, int space)
{
    return bound_to("0.0.0.0", pair, space);
}

static struct id listening_anywhere(struct pair pair, int space)
{
    return make_listener(pair.listener.channel, space, "0.0.0.0", SERVICE_PORT + 2);
}

static struct id resolved(struct pair pair, int space)
{
    struct id id = idle(pair, space);
    MUST(try_resolve_address(id) == 0);
    expect(id.channel, ADDR_RESOLVED);
    return id;
}

#define UNUSED __attribute__((unused))

static struct id listener(struct pair pair, int space UNUSED)
{
    return pair.listener;
}

static struct id connector(struct pair pair, int space UNUSED)
{
    return pair.connector;
}

static struct id acceptor(struct pair pair, int space UNUSED)
{
    return pair.acceptor;
}

static struct id rejected(struct pair pair, int space)
{
    MUST(try_reject(pair.acceptor) == 0);
    expect(pair.connector.channel, space == RDMA_PS_UDP ? UNREACHABLE : REJECTED);
    return pair.connector;
}

static struct id rejecting(struct pair pair, int space)
{
    rejected(pair, space);
    return pair.acceptor;
}

static struct id forsaken(struct pair pair, int space UNUSED)
{
    MUST(try_destroy(pair.connector) == 0);
    settle();
    return pair.acceptor;
}

static struct id leaving(struct pair pair, int space UNUSED)
{
    MUST(disconnect(pair.connector) == 0);
    expect(pair.acceptor.channel, DISCONNECTED);
    return pair.connector;
}

static struct id left(struct pair pair, int space)
{
    leaving(pair, space);
    return pair.acceptor;
}

static struct id disconnected(struct pair pair, int space)
{
    MUST(disconnect(left(pair, space)) == 0);
    expect(pair.connector.channel, DISCONNECTED);
    return pair.connector;
}

/* A state is a function that brings one id of a new pair there, and returns that id. */
static void try_everything(int space, enum progress start, struct id (*reach)(struct pair, int space))
{
    struct pair pair = make_pair(space, start);
    struct id id = reach(pair, space);
    observe_id("query", id);
    observe_options(id);
    /* If an id rejects while it waits for an answer, Linux goes on resending, and cannot destroy it for 70 s. */
    bool waits = space == RDMA_PS_TCP &&
                 ((start == REQUESTED && reach == connector) || (start == ACCEPTED && reach == acceptor));
    close_pair(pair);

    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (waits && calls[i].may_reject)
            continue;
        pair = make_pair(space, start);
        int error = calls[i].make(reach(pair, space));
        settle();
        observe(calls[i].name, "%s; connector: %s; listener: %s", error_name(error),
                drain_events(pair.connector.channel), drain_events(pair.listener.channel));
        close(pair.connector.channel);
        close(pair.listener.channel);
    }
}

#define STATE(name, space, start, reach)                                                                               \
    SCENARIO(name)                                                                                                     \
    {                                                                                                                  \
        try_everything(space, start, reach);                                                                           \
    }

STATE(rc_idle, RDMA_PS_TCP, ROUTED, idle)
STATE(rc_bound, RDMA_PS_TCP, ROUTED, bound)
STATE(rc_bound_anywhere, RDMA_PS_TCP, ROUTED, bound_anywhere)
STATE(rc_listening, RDMA_PS_TCP, ROUTED, listener)
STATE(rc_listening_anywhere, RDMA_PS_TCP, ROUTED, listening_anywhere)
STATE(rc_address_resolved, RDMA_PS_TCP, ROUTED, resolved)
STATE(rc_route_resolved, RDMA_PS_TCP, ROUTED, connector)
STATE(rc_request_sent, RDMA_PS_TCP, REQUESTED, connector)
STATE(rc_request_received, RDMA_PS_TCP, REQUESTED, acceptor)
STATE(rc_request_withdrawn, RDMA_PS_TCP, REQUESTED, forsaken)
STATE(rc_reject_sent, RDMA_PS_TCP, REQUESTED, rejecting)
STATE(rc_reject_received, RDMA_PS_TCP, REQUESTED, rejected)
STATE(rc_reply_sent, RDMA_PS_TCP, ACCEPTED, acceptor)
STATE(rc_reply_received, RDMA_PS_TCP, ACCEPTED, connector)
STATE(rc_established_connector, RDMA_PS_TCP, CONNECTED, connector)
STATE(rc_established_acceptor, RDMA_PS_TCP, CONNECTED, acceptor)
STATE(rc_disconnect_sent, RDMA_PS_TCP, CONNECTED, leaving)
STATE(rc_disconnect_received, RDMA_PS_TCP, CONNECTED, left)
STATE(rc_disconnected, RDMA_PS_TCP, CONNECTED, disconnected)

STATE(ud_idle, RDMA_PS_UDP, ROUTED, idle)
STATE(ud_bound, RDMA_PS_UDP, ROUTED, bound)
STATE(ud_bound_anywhere, RDMA_PS_UDP, ROUTED, bound_anywhere)
STATE(ud_listening, RDMA_PS_UDP, ROUTED, listener)
STATE(ud_address_resolved, RDMA_PS_UDP, ROUTED, resolved)
STATE(ud_route_resolved, RDMA_PS_UDP, ROUTED, connector)
STATE(ud_request_sent, RDMA_PS_UDP, REQUESTED, connector)
STATE(ud_request_received, RDMA_PS_UDP, REQUESTED, acceptor)
STATE(ud_reject_received, RDMA_PS_UDP, REQUESTED, rejected)
STATE(ud_reply_sent, RDMA_PS_UDP, ACCEPTED, acceptor)
STATE(ud_reply_received, RDMA_PS_UDP, ACCEPTED, connector)
