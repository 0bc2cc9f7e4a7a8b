/* Commands with wrong, oversized and boundary arguments, and the older forms of the address commands. */
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "support/ucma_text.h"

enum { UNKNOWN_HANDLE = 0x7fff0000, PLENTY = 512 };

static int write_header(int channel, uint32_t number, uint16_t announced, size_t size)
{
    static char command[8192];
    memcpy(command, &(struct rdma_ucm_cmd_hdr){.cmd = number, .in = announced}, sizeof(struct rdma_ucm_cmd_hdr));
    memset(command + sizeof(struct rdma_ucm_cmd_hdr), 0x7f, sizeof(struct rdma_ucm_disconnect));
    return write(channel, command, size) < 0 ? errno : 0;
}

SCENARIO(header)
{
    int channel = open_channel();
    const uint32_t number = RDMA_USER_CM_CMD_DISCONNECT;
    observe_error("no bytes", write_header(channel, number, 0, 0));
    observe_error("half a header", write_header(channel, number, 0, 4));
    observe_error("a header but for a byte", write_header(channel, number, 0, 7));
    observe_error("more announced than written", write_header(channel, number, 5, 12));
    observe_error("less announced than written", write_header(channel, number, 0, 12));
    observe_error("4096 bytes", write_header(channel, number, 4, 4096));
    observe_error("4097 bytes", write_header(channel, number, 4, 4097));
    observe_error("get option", write_header(channel, RDMA_USER_CM_CMD_GET_OPTION, 4, 12));
    observe_error("the number after the last", write_header(channel, RDMA_USER_CM_CMD_JOIN_MCAST + 1, 4, 12));
    observe_error("the largest number", write_header(channel, UINT32_MAX, 4, 12));
    char byte;
    observe_success("read", read(channel, &byte, 1) >= 0);
}

static void observe_every_command(struct id id)
{
    union address address = address_of(IPV4_ADDRESS, SERVICE_PORT);
    observe_error("destroy", destroy_id(id, NULL));
    observe_error("bind", bind_address(id, address));
    observe_error("listen", listen_on(id, 0));
    observe_error("resolve address", resolve_address(id, address_of(NULL, 0), address));
    observe_error("resolve route", resolve_route(id, 1000));
    observe_error("connect", connect_with(id, usual_parameters()));
    observe_error("connect without parameters", connect_with(id, (struct rdma_ucm_conn_param){.valid = 0}));
    observe_error("accept", accept_with(id, usual_parameters(), USER_HANDLE));
    observe_error("establish", establish(id));
    observe_error("reject", reject(id, 0, 0));
    observe_error("reject for no reason", reject(id, 1, 0));
    observe_error("disconnect", disconnect(id));
    observe_error("notify", notify(id, COMM_EST));
    observe_error("set option", set_byte(id, RDMA_OPTION_ID_TOS, 0));
    observe_error("join", join(id, address_of("239.1.2.3", 0), 0, NULL));
    observe_error("migrate", migrate_id(&id, id.channel, NULL));
    observe_id("query", id);
}

SCENARIO(unknown_id)
{
    int channel = open_channel();
    observe_every_command((struct id){channel, UNKNOWN_HANDLE});
    observe_error("leave", leave(channel, UNKNOWN_HANDLE, NULL));
}

SCENARIO(destroyed_id)
{
    struct id id = make_id(open_channel(), RDMA_PS_TCP);
    MUST(destroy_id(id, NULL) == 0);
    observe_every_command(id);
}

SCENARIO(id_of_another_channel)
{
    observe_every_command((struct id){open_channel(), make_id(open_channel(), RDMA_PS_TCP).handle});
}

SCENARIO(spaces_and_types)
{
    int channel = open_channel();
    struct id id;
    const int spaces[] = {0, 1, RDMA_PS_IPOIB, RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB, 0x107, 0xffff};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        observe_error(text("space %x", spaces[i]), create_id(channel, spaces[i], QP_RC, USER_HANDLE, &id));
    observe_error("TCP with type 255", create_id(channel, RDMA_PS_TCP, 255, USER_HANDLE, &id));
    const int types[] = {0, 1, QP_RC, QP_UC, QP_UD, QP_RAW_PACKET, QP_XRC_SEND, QP_XRC_RECV, 255};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        int error = create_id(channel, RDMA_PS_IB, types[i], USER_HANDLE, &id);
        if (error) {
            observe_error(text("IB with type %d", types[i]), error);
            continue;
        }
        int timeout_error = set_byte(id, RDMA_OPTION_ID_ACK_TIMEOUT, 14);
        route_to(id, IPV4_ADDRESS, CLOSED_PORT);
        error = connect_with(id, usual_parameters());
        settle();
        observe(text("IB with type %d", types[i]), "timeout %s, connect %s, %s", error_name(timeout_error),
                error_name(error), drain_events(channel));
    }
}

/* Observes the least room that a command takes, by trying from just below it. */
static void try_room(const char *name, int channel, uint32_t number, const void *body, size_t size, size_t least)
{
    observe_error(text("%s with a byte too few", name), send_command(channel, number, body, size, least - 1));
    observe_error(text("%s with just enough", name), send_command(channel, number, body, size, least));
}

#define TRY_ROOM(name, channel, number, body, least)                                                                   \
    try_room(name, channel, RDMA_USER_CM_CMD_##number, &(body), sizeof(body), least)

SCENARIO(room_for_the_response)
{
    int channel = open_channel();
    uint8_t space[PLENTY];
    uint64_t response = (uintptr_t)space;
    struct id id = make_id(channel, RDMA_PS_UDP);
    MUST(resolve_address(id, address_of(NULL, 0), address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0);
    settle();

    struct rdma_ucm_get_event get = {.response = response};
    memset(space, 0xee, sizeof space);
    const size_t least_event = offsetof(struct rdma_ucm_event_resp, reserved);
    TRY_ROOM("get event", channel, GET_EVENT, get, least_event);
    observe("the byte after the event", "%x", space[least_event]);

    struct rdma_ucm_create_id create = {.response = response, .ps = RDMA_PS_TCP};
    TRY_ROOM("create", channel, CREATE_ID, create, 4);
    struct rdma_ucm_query query = {.response = response, .id = id.handle};
    TRY_ROOM("query route", channel, QUERY_ROUTE, query, offsetof(struct rdma_ucm_query_route_resp, ibdev_index));
    TRY_ROOM("query addresses", channel, QUERY, query, offsetof(struct rdma_ucm_query_addr_resp, ibdev_index));
    query.option = RDMA_USER_CM_QUERY_GID;
    TRY_ROOM("query GIDs", channel, QUERY, query, offsetof(struct rdma_ucm_query_addr_resp, ibdev_index));
    query.option = RDMA_USER_CM_QUERY_PATH;
    TRY_ROOM("query path", channel, QUERY, query, sizeof(struct rdma_ucm_query_path_resp));
    query.option = RDMA_USER_CM_QUERY_GID + 1;
    observe_error("an unknown query", COMMAND(channel, QUERY, query, PLENTY));
    struct rdma_ucm_init_qp_attr step = {.response = response, .id = id.handle, .qp_state = QP_INIT};
    TRY_ROOM("QP attributes", channel, INIT_QP_ATTR, step, sizeof(struct ib_uverbs_qp_attr));
    struct rdma_ucm_join_ip_mcast member = {
        .response = response, .id = id.handle, .addr = address_of("239.1.2.3", 0).v6};
    TRY_ROOM("join", channel, JOIN_IP_MCAST, member, 4);
    struct rdma_ucm_destroy_id ending = {.response = response};
    memcpy(&ending.id, space, sizeof ending.id);
    TRY_ROOM("leave", channel, LEAVE_MCAST, ending, 4);
    struct rdma_ucm_migrate_id move = {.response = response, .id = id.handle, .fd = channel};
    TRY_ROOM("migrate", channel, MIGRATE_ID, move, 1);
    ending.id = id.handle;
    TRY_ROOM("destroy", channel, DESTROY_ID, ending, 4);
}

SCENARIO(null_response)
{
    struct id id = make_id(open_channel(), RDMA_PS_TCP);
    struct rdma_ucm_create_id create = {.ps = RDMA_PS_TCP};
    observe_error("create", COMMAND(id.channel, CREATE_ID, create, PLENTY));
    struct rdma_ucm_query query = {.id = id.handle};
    observe_error("query", COMMAND(id.channel, QUERY, query, PLENTY));
    MUST(resolve_address(id, address_of(NULL, 0), address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0);
    settle();
    observe_error("get event", get_event(id.channel, NULL));
    observe("the event afterwards", "%s", drain_events(id.channel));
}

SCENARIO(address_families_and_sizes)
{
    int channel = open_channel();
    const int families[] = {AF_UNSPEC, AF_UNIX, AF_INET, AF_INET6, AF_IB, 0xffff};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const struct sockaddr_in6 address = {.sin6_family = families[i]};
        struct rdma_ucm_bind_ip bind = {.id = make_id(channel, RDMA_PS_TCP).handle, .addr = address};
        observe_error(text("older bind, family %d", families[i]), COMMAND(channel, BIND_IP, bind, 0));
        struct rdma_ucm_resolve_ip to = {.id = make_id(channel, RDMA_PS_TCP).handle, .dst_addr = address};
        observe_error(text("older resolve, to family %d", families[i]), COMMAND(channel, RESOLVE_IP, to, 0));
        struct rdma_ucm_resolve_ip from = {
            .id = make_id(channel, RDMA_PS_TCP).handle, .src_addr = address, .dst_addr = {.sin6_family = AF_INET}};
        observe_error(text("older resolve, from family %d", families[i]), COMMAND(channel, RESOLVE_IP, from, 0));
        union address whole = {.v6 = address};
        observe_error(text("bind, family %d", families[i]), bind_address(make_id(channel, RDMA_PS_TCP), whole));
        observe_error(text("resolve, to family %d", families[i]),
                      resolve_address(make_id(channel, RDMA_PS_TCP), address_of(NULL, 0), whole));
    }
    const int sizes[] = {0, 15, 16, 17, 28, 128, 0xffff};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct rdma_ucm_bind bind = {.id = make_id(channel, RDMA_PS_TCP).handle, .addr_size = sizes[i]};
        bind.addr.ss_family = AF_INET;
        observe_error(text("bind, IPv4 in %d bytes", sizes[i]), COMMAND(channel, BIND, bind, 0));
        struct rdma_ucm_resolve_addr resolve = {
            .id = make_id(channel, RDMA_PS_TCP).handle, .src_size = sizes[i], .dst_size = sizeof(struct sockaddr_in)};
        resolve.src_addr.ss_family = resolve.dst_addr.ss_family = AF_INET;
        observe_error(text("resolve, from IPv4 in %d bytes", sizes[i]), COMMAND(channel, RESOLVE_ADDR, resolve, 0));
    }
    struct rdma_ucm_bind bind = {.id = make_id(channel, RDMA_PS_TCP).handle, .addr_size = 16, .reserved = 1};
    bind.addr.ss_family = AF_INET;
    observe_error("bind with a reserved bit", COMMAND(channel, BIND, bind, 0));
    struct rdma_ucm_resolve_addr resolve = {.id = bind.id, .dst_size = 16, .reserved = 1};
    resolve.dst_addr.ss_family = AF_INET;
    observe_error("resolve with a reserved bit", COMMAND(channel, RESOLVE_ADDR, resolve, 0));
}

SCENARIO(timeouts_of_resolving)
{
    struct id id = make_id(open_channel(), RDMA_PS_TCP);
    struct rdma_ucm_resolve_ip resolve = {.id = id.handle, .dst_addr = address_of(IPV4_ADDRESS, SERVICE_PORT).v6};
    observe_error("address in no time", COMMAND(id.channel, RESOLVE_IP, resolve, 0));
    expect(id.channel, ADDR_RESOLVED);
    observe_error("route in no time", resolve_route(id, 0));
    observe_error("route in the longest time", resolve_route(id, UINT32_MAX));
}

SCENARIO(options)
{
    struct id id = make_id(open_channel(), RDMA_PS_TCP);
    static char zeros[8192];
    const uint32_t sizes[] = {0, 1, 2, 4, 8, sizeof zeros};
    for (int level = 0; level <= 2; level++) {
        for (int name = -1; name <= 4; name++) {
            char row[256] = "";
            for (size_t i = 0; i < COUNT_OF(sizes); i++)
                strcat(row, text(" %s", error_name(set_option(id, level, name, zeros, sizes[i]))));
            observe(text("level %d, option %d", level, name), "%s", row + 1);
        }
    }
    observe_error("no value", set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, NULL, 1));
    observe_error("no value for an unknown option", set_option(id, 9, 9, NULL, 1));
    observe_error("the largest size", set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, zeros, UINT32_MAX));
}

SCENARIO(a_path_of_the_programs_own)
{
    struct pair pair = make_pair(RDMA_PS_TCP, ROUTED);
    struct {
        uint32_t count, reserved;
        struct ib_path_rec_data records[2];
    } paths = {0};
    struct rdma_ucm_query query = {
        .response = (uintptr_t)&paths, .id = pair.connector.handle, .option = RDMA_USER_CM_QUERY_PATH};
    MUST(COMMAND(pair.connector.channel, QUERY, query, sizeof paths) == 0);
    struct ib_path_rec_data *records = paths.records;
    uint8_t *fields = (uint8_t *)records[0].path_rec;
    fields[48] = 96;   /* traffic class */
    fields[54] = 0x83; /* an MTU of exactly 1024 */
    fields[56] = 0x92; /* a packet lifetime of exactly 18 */
    records[1] = records[0];
    records[0].flags = 0;

    struct id id = make_id(pair.connector.channel, RDMA_PS_TCP);
    const size_t one = sizeof *records;
    observe_error("before the address", set_option(id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, records, 2 * one));
    MUST(resolve_address(id, address_of(NULL, 0), address_of(IPV4_ADDRESS, SERVICE_PORT)) == 0);
    expect(id.channel, ADDR_RESOLVED);
    observe_error("no primary path", set_option(id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, records, one));
    observe_error("part of a record", set_option(id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, records + 1, one - 1));
    observe_error("the second of two", set_option(id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, records, 2 * one));
    observe("event", "%s", drain_events(id.channel));
    observe_error("again", set_option(id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, records, 2 * one));
    observe("path", "%s", path_text(id));
    MUST(connect_with(id, usual_parameters()) == 0);
    observe_id("request", expect_request(pair.listener.channel));
}

SCENARIO(short_forms_of_connect_and_accept)
{
    struct pair pair = make_pair(RDMA_PS_TCP, ROUTED);
    struct rdma_ucm_connect connect = {.conn_param = usual_parameters(), .id = pair.connector.handle, .ece = {1, 2}};
    size_t size = offsetof(struct rdma_ucm_connect, ece);
    int channel = pair.connector.channel;
    observe_error("connect, cut short", send_command(channel, RDMA_USER_CM_CMD_CONNECT, &connect, size - 1, 0));
    observe_error("connect without ECE", send_command(channel, RDMA_USER_CM_CMD_CONNECT, &connect, size + 7, 0));
    struct rdma_ucm_event_resp event = expect(pair.listener.channel, CONNECT_REQUEST);
    observe("request", "%s", event_text(&event, false));

    struct rdma_ucm_accept accept = {.uid = 1, .conn_param = usual_parameters(), .id = event.id, .ece = {1, 2}};
    size = offsetof(struct rdma_ucm_accept, ece);
    channel = pair.listener.channel;
    observe_error("accept, cut short", send_command(channel, RDMA_USER_CM_CMD_ACCEPT, &accept, size - 1, 0));
    observe_error("accept without ECE", send_command(channel, RDMA_USER_CM_CMD_ACCEPT, &accept, size, 0));
    settle();
    observe("response", "%s", next_event(pair.connector.channel, false));
}

SCENARIO(qp_states_and_notifications)
{
    struct pair pair = make_pair(RDMA_PS_TCP, CONNECTED);
    const uint32_t states[] = {QP_SQD, QP_SQE, QP_ERR, QP_ERR + 1, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        observe(text("connection, state %u", states[i]), "%s", qp_step_text(pair.connector, states[i]));
    }
    const uint32_t events[] = {0, COMM_EST - 1, COMM_EST, COMM_EST + 1, UINT32_MAX, PATH_MIG};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        observe_error(text("notify of event %u", events[i]), notify(pair.acceptor, events[i]));
}

SCENARIO(descriptors_for_migration)
{
    int channel = open_channel();
    struct id id = make_id(open_channel(), RDMA_PS_TCP);
    observe_error("negative", migrate_id(&(struct id){-1, id.handle}, channel, NULL));
    observe_error("not open", migrate_id(&(struct id){777, id.handle}, channel, NULL));
    observe_error("a file", migrate_id(&(struct id){open("/dev/null", O_RDONLY), id.handle}, channel, NULL));
    observe_error("the new channel", migrate_id(&(struct id){channel, id.handle}, channel, NULL));
}
