/* What travels between the two ends of a connection or lookup, and what happens when they act at odd moments. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/ucma_text.h"

/* Sends a request with these parameters, and accepts it with the same. Observes what each end learns. */
static void exchange(const char *name, int space, struct rdma_ucm_conn_param parameters, struct rdma_ucm_ece ece)
{
    char subject[128] = "";
    strncat(subject, name, sizeof subject - 1);
    bool datagram = space == RDMA_PS_UDP;
    struct pair pair = make_pair(space, ROUTED);
    struct rdma_ucm_connect connect = {.conn_param = parameters, .id = pair.connector.handle, .ece = ece};
    MUST(COMMAND(pair.connector.channel, CONNECT, connect, 0) == 0);
    struct rdma_ucm_event_resp event = expect(pair.listener.channel, CONNECT_REQUEST);
    observe(text("%s, request", subject), "%s", event_text(&event, datagram));

    /* Both ends are on one device, where a QP can be in only one connection. */
    parameters.qp_num ^= 2;
    struct rdma_ucm_accept accept = {.uid = USER_HANDLE, .conn_param = parameters, .id = event.id, .ece = ece};
    MUST(COMMAND(pair.listener.channel, ACCEPT, accept, 0) == 0);
    struct id acceptor = {pair.listener.channel, event.id};
    event = expect(pair.connector.channel, datagram ? ESTABLISHED : CONNECT_RESPONSE);
    observe(text("%s, answer", subject), "%s", event_text(&event, datagram));
    for (int state = QP_INIT; state <= QP_RTS && !datagram; state++) {
        observe(text("%s, connector's step %d", subject, state), "%s", qp_step_text(pair.connector, state));
        observe(text("%s, acceptor's step %d", subject, state), "%s", qp_step_text(acceptor, state));
    }
    close_pair(pair);
}

#define VARY(space, field, value)                                                                                      \
    do {                                                                                                               \
        struct rdma_ucm_conn_param parameters = usual_parameters();                                                    \
        parameters.field = value;                                                                                      \
        exchange(#field " " #value, space, parameters, (struct rdma_ucm_ece){0});                                      \
    } while (0)

SCENARIO(parameters_of_a_connection)
{
    VARY(RDMA_PS_TCP, qp_num, 0);
    VARY(RDMA_PS_TCP, qp_num, 1);
    VARY(RDMA_PS_TCP, qp_num, 0xffffff);
    VARY(RDMA_PS_TCP, qp_num, 0x12345678);
    VARY(RDMA_PS_TCP, srq, 1);
    VARY(RDMA_PS_TCP, srq, 2);
    VARY(RDMA_PS_TCP, flow_control, 1);
    VARY(RDMA_PS_TCP, flow_control, 2);
    VARY(RDMA_PS_TCP, responder_resources, 0);
    VARY(RDMA_PS_TCP, responder_resources, 255);
    VARY(RDMA_PS_TCP, initiator_depth, 0);
    VARY(RDMA_PS_TCP, initiator_depth, 255);
    VARY(RDMA_PS_TCP, retry_count, 0);
    VARY(RDMA_PS_TCP, retry_count, 8);
    VARY(RDMA_PS_TCP, rnr_retry_count, 0);
    VARY(RDMA_PS_TCP, rnr_retry_count, 255);
    exchange("ECE", RDMA_PS_TCP, usual_parameters(), (struct rdma_ucm_ece){0x12abcdef, 0x89abcdef});
}

SCENARIO(parameters_of_a_lookup)
{
    VARY(RDMA_PS_UDP, qp_num, 2);
    VARY(RDMA_PS_UDP, qp_num, 0x12345678);
    VARY(RDMA_PS_UDP, qkey, 0x55);
    exchange("ECE", RDMA_PS_UDP, usual_parameters(), (struct rdma_ucm_ece){0x12abcdef, 0x89abcdef});
}

static void try_private_data(int space)
{
    bool datagram = space == RDMA_PS_UDP;
    const int lengths[] = {0, 56, 57, 136, 137, 148, 149, 180, 181, 196, 197, 220, 255};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct rdma_ucm_conn_param parameters = usual_parameters();
        parameters.private_data_len = lengths[i];
        for (int call = 0; call < 3; call++) {
            struct pair pair = make_pair(space, call == 0 ? ROUTED : REQUESTED);
            int error = call == 0   ? connect_with(pair.connector, parameters)
                        : call == 1 ? accept_with(pair.acceptor, parameters, USER_HANDLE)
                                    : reject(pair.acceptor, 0, lengths[i]);
            settle();
            const char *event = next_event(call == 0 ? pair.listener.channel : pair.connector.channel, datagram);
            observe(text("%s with %d bytes", (const char *[]){"connect", "accept", "reject"}[call], lengths[i]),
                    "%s; %s", error_name(error), event);
            close_pair(pair);
        }
    }
}

SCENARIO(private_data_of_a_connection)
{
    try_private_data(RDMA_PS_TCP);
}

SCENARIO(private_data_of_a_lookup)
{
    try_private_data(RDMA_PS_UDP);
}

SCENARIO(reasons_to_reject)
{
    const int reasons[] = {0, 1, 8, 28, 35, 255};
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        struct pair pair = make_pair(RDMA_PS_TCP, REQUESTED);
        int error = reject(pair.acceptor, reasons[i], 0);
        settle();
        observe(text("reason %d", reasons[i]), "%s; %s", error_name(error), drain_events(pair.connector.channel));
        close_pair(pair);
    }
}

/* Sets an option on the connector before or after its route is resolved. */
static void try_option(const char *name, int option, int value, bool before_the_route)
{
    int server = open_channel();
    make_listener(server, RDMA_PS_TCP, IPV4_ADDRESS, SERVICE_PORT);
    struct id id = make_id(open_channel(), RDMA_PS_TCP);
    MUST(!before_the_route || set_byte(id, option, value) == 0);
    route_to(id, IPV4_ADDRESS, SERVICE_PORT);
    MUST(set_byte(id, option, value) == 0 && connect_with(id, usual_parameters()) == 0);
    struct id acceptor = expect_request(server);
    MUST(accept_with(acceptor, usual_parameters(), USER_HANDLE) == 0);
    expect(id.channel, CONNECT_RESPONSE);

    int state = option == RDMA_OPTION_ID_TOS ? QP_RTR : QP_RTS;
    const char *when = before_the_route ? "before" : "after";
    observe(text("%s %d %s the route, path", name, value, when), "%s", path_text(id));
    observe(text("%s %d %s the route, connector", name, value, when), "%s", qp_step_text(id, state));
    observe(text("%s %d %s the route, acceptor", name, value, when), "%s", qp_step_text(acceptor, state));
    close(id.channel);
    close(server);
}

SCENARIO(options_of_the_path)
{
    const int timeouts[] = {0, 1, 13, 14, 15, 16, 17, 31, 32, 255};
    for (size_t i = 0; i < COUNT_OF(timeouts); i++)
        try_option("ACK_TIMEOUT", RDMA_OPTION_ID_ACK_TIMEOUT, timeouts[i], true);
    try_option("ACK_TIMEOUT", RDMA_OPTION_ID_ACK_TIMEOUT, 10, false);
    try_option("TOS", RDMA_OPTION_ID_TOS, 106, true);
    try_option("TOS", RDMA_OPTION_ID_TOS, 106, false);
}

SCENARIO(types_of_qp)
{
    const int types[] = {QP_RC, QP_UC, QP_UD, QP_XRC_SEND, QP_XRC_RECV};
    for (size_t l = 0; l < COUNT_OF(types); l++) {
        for (size_t c = 0; types[c] != QP_XRC_RECV; c++) {
            struct pair pair = {0};
            MUST(create_id(open_channel(), RDMA_PS_IB, types[l], USER_HANDLE, &pair.listener) == 0);
            MUST(bind_address(pair.listener, address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0);
            MUST(listen_on(pair.listener, 0) == 0);
            MUST(create_id(open_channel(), RDMA_PS_IB, types[c], USER_HANDLE, &pair.connector) == 0);
            route_to(pair.connector, IPV4_ADDRESS, SERVICE_PORT);
            struct rdma_ucm_conn_param parameters = usual_parameters();
            parameters.flow_control = parameters.srq = 1;
            MUST(connect_with(pair.connector, parameters) == 0);
            settle();

            char name[64];
            snprintf(name, sizeof name, "type %d asks type %d", types[c], types[l]);
            bool datagram = types[c] == QP_UD;
            struct rdma_ucm_event_resp request;
            if (get_event(pair.listener.channel, &request) == 0) {
                observe(text("%s, request", name), "%s", event_text(&request, datagram));
                pair.acceptor = (struct id){pair.listener.channel, request.id};
                parameters.qp_num = usual_parameters().qp_num;
                MUST(accept_with(pair.acceptor, parameters, USER_HANDLE) == 0);
                settle();
                observe(text("%s, answer", name), "%s", next_event(pair.connector.channel, datagram));
                observe_id(text("%s, connector", name), pair.connector);
                observe_id(text("%s, acceptor", name), pair.acceptor);
            } else {
                observe(text("%s, refusal", name), "%s", drain_events(pair.connector.channel));
            }
            close_pair(pair);
        }
    }
}

static void ask(int client, int space)
{
    struct id id = make_id(client, space);
    route_to(id, IPV4_ADDRESS, SERVICE_PORT);
    MUST(connect_with(id, usual_parameters()) == 0);
    settle();
}

static void fill_backlog(int space)
{
    struct id listener = make_id(open_channel(), space);
    MUST(bind_address(listener, address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0 && listen_on(listener, 2) == 0);
    for (int round = 0; round < 2; round++) {
        /* The third connector gives up at once, so that it does not ask again when there is room. */
        int first = open_channel(), second = open_channel(), third = open_channel();
        ask(first, space);
        ask(second, space);
        ask(third, space);
        observe(text("round %d, third connector", round), "%s", drain_events(third));
        close(third);
        settle();
        observe(text("round %d, listener", round), "%s", drain_events(listener.channel));
    }
    observe_error("listening again", listen_on(listener, 3));
    for (int i = 0; i < 3; i++)
        ask(open_channel(), space);
    observe("listener with the new backlog", "%s", drain_events(listener.channel));
}

SCENARIO(backlog_of_connections)
{
    fill_backlog(RDMA_PS_TCP);
}

SCENARIO(backlog_of_lookups)
{
    fill_backlog(RDMA_PS_UDP);
}

SCENARIO(a_listener_ends_with_requests)
{
    struct pair pair = make_pair(RDMA_PS_TCP, REQUESTED);
    int unread = open_channel();
    ask(unread, RDMA_PS_TCP);
    uint32_t events_read;
    MUST(destroy_id(pair.listener, &events_read) == 0);
    settle();
    observe("events read", "%u", events_read);
    observe("listener", "%s", drain_events(pair.listener.channel));
    observe("connector of the unread request", "%s", drain_events(unread));
    observe_error("accepting the other", accept_with(pair.acceptor, usual_parameters(), USER_HANDLE));
    settle();
    observe("its connector", "%s", drain_events(pair.connector.channel));
}

static void observe_both(const char *moment, struct pair pair)
{
    settle();
    observe(moment, "connector: %s; acceptor: %s", drain_events(pair.connector.channel),
            drain_events(pair.listener.channel));
}

SCENARIO(a_channel_closes)
{
    for (enum progress progress = REQUESTED; progress <= CONNECTED; progress++) {
        for (int connector_closes = 0; connector_closes <= 1; connector_closes++) {
            struct pair pair = make_pair(RDMA_PS_TCP, progress);
            int closing = connector_closes ? pair.connector.channel : pair.listener.channel;
            int other = connector_closes ? pair.listener.channel : pair.connector.channel;
            close(closing);
            settle();
            observe(text("%s at step %d", connector_closes ? "connector" : "acceptor", progress), "%s",
                    drain_events(other));
            close(other);
        }
    }
}

SCENARIO(a_qp_in_two_connections)
{
    struct pair pair = make_pair(RDMA_PS_TCP, ROUTED);
    struct rdma_ucm_conn_param parameters = usual_parameters();
    MUST(connect_with(pair.connector, parameters) == 0);
    MUST(accept_with(expect_request(pair.listener.channel), usual_parameters(), USER_HANDLE) == 0);
    expect(pair.connector.channel, CONNECT_RESPONSE);
    MUST(establish(pair.connector) == 0);
    expect(pair.listener.channel, ESTABLISHED);

    struct id second = make_id(open_channel(), RDMA_PS_TCP);
    route_to(second, IPV4_ADDRESS, SERVICE_PORT);
    MUST(connect_with(second, parameters) == 0);
    observe_both("the first connection", pair);
    observe("the second", "%s", drain_events(second.channel));
}

SCENARIO(a_reply_names_a_qp_in_use)
{
    struct pair pair = make_pair(RDMA_PS_TCP, REQUESTED);
    struct rdma_ucm_conn_param parameters = usual_parameters();
    MUST(accept_with(pair.acceptor, parameters, USER_HANDLE) == 0);
    expect(pair.connector.channel, CONNECT_RESPONSE);

    int second = open_channel();
    ask(second, RDMA_PS_TCP);
    MUST(accept_with(expect_request(pair.listener.channel), parameters, USER_HANDLE) == 0);
    observe_both("the first connection and the second acceptor", pair);
    observe("the second connector", "%s", drain_events(second));
}

SCENARIO(disconnecting_before_the_confirmation)
{
    struct pair pair = make_pair(RDMA_PS_TCP, ACCEPTED);
    observe_error("disconnect", disconnect(pair.acceptor));
    MUST(establish(pair.connector) == 0);
    observe_both("after the confirmation", pair);
    MUST(disconnect(pair.acceptor) == 0);
    observe_both("after another disconnect", pair);
}

SCENARIO(a_rejection_crosses_a_disconnect)
{
    struct pair pair = make_pair(RDMA_PS_TCP, ACCEPTED);
    MUST(notify(pair.acceptor, COMM_EST) == 0);
    expect(pair.acceptor.channel, ESTABLISHED);
    MUST(disconnect(pair.acceptor) == 0);
    observe_both("after the disconnect", pair);
    observe_error("reject", reject(pair.connector, 0, 0));
    observe_both("after the rejection", pair);
}

SCENARIO(time_wait)
{
    struct pair pair = make_pair(RDMA_PS_TCP, CONNECTED);
    MUST(disconnect(pair.acceptor) == 0);
    expect(pair.connector.channel, DISCONNECTED);
    MUST(disconnect(pair.connector) == 0);
    expect(pair.acceptor.channel, DISCONNECTED);
    struct id ends[] = {pair.connector, pair.acceptor};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct rdma_ucm_event_resp event = expect(ends[i].channel, TIMEWAIT_EXIT);
        observe(text("end %zu, event", i), "%s", event_text(&event, false));
        observe_error(text("end %zu, disconnect", i), disconnect(ends[i]));
        observe_error(text("end %zu, connect", i), connect_with(ends[i], usual_parameters()));
    }
}
