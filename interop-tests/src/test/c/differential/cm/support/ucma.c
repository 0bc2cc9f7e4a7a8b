#include "ucma.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_COMMAND = 1024, FIRST_QP_NUMBER = 0x5000, RESOLVE_MILLIS = 20000 };

int open_channel(void)
{
    int channel = open("/dev/infiniband/rdma_cm", O_RDWR | O_CLOEXEC | O_NONBLOCK);
    MUST(channel >= 0);
    return channel;
}

int send_command(int channel, uint32_t number, const void *body, size_t size, size_t room)
{
    struct {
        struct rdma_ucm_cmd_hdr header;
        char body[LARGEST_COMMAND];
    } command = {.header = {.cmd = number, .in = size, .out = room}};
    memcpy(command.body, body, size);
    return write(channel, &command, sizeof command.header + size) < 0 ? errno : 0;
}

int create_id(int channel, int space, int qp_type, uint64_t user_handle, struct id *id)
{
    id->channel = channel;
    struct rdma_ucm_create_id command = {
        .uid = user_handle, .response = (uintptr_t)&id->handle, .ps = space, .qp_type = qp_type};
    return COMMAND(channel, CREATE_ID, command, sizeof id->handle);
}

int destroy_id(struct id id, uint32_t *events_read)
{
    uint32_t unwanted;
    struct rdma_ucm_destroy_id command = {.response = (uintptr_t)(events_read ?: &unwanted), .id = id.handle};
    return COMMAND(id.channel, DESTROY_ID, command, sizeof unwanted);
}

int migrate_id(struct id *id, int channel, uint32_t *events_read)
{
    uint32_t unwanted;
    struct rdma_ucm_migrate_id command = {
        .response = (uintptr_t)(events_read ?: &unwanted), .id = id->handle, .fd = id->channel};
    int error = COMMAND(channel, MIGRATE_ID, command, sizeof unwanted);
    if (!error)
        id->channel = channel;
    return error;
}

int set_option(struct id id, int level, int name, const void *value, uint32_t size)
{
    struct rdma_ucm_set_option command = {
        .optval = (uintptr_t)value, .id = id.handle, .level = level, .optname = name, .optlen = size};
    return COMMAND(id.channel, SET_OPTION, command, 0);
}

int set_flag(struct id id, int name, int value)
{
    return set_option(id, RDMA_OPTION_ID, name, &value, sizeof value);
}

int set_byte(struct id id, int name, uint8_t value)
{
    return set_option(id, RDMA_OPTION_ID, name, &value, sizeof value);
}

int bind_address(struct id id, union address address)
{
    struct rdma_ucm_bind command = {.id = id.handle, .addr_size = size_of(&address)};
    memcpy(&command.addr, &address, sizeof command.addr);
    return COMMAND(id.channel, BIND, command, 0);
}

int listen_on(struct id id, uint32_t backlog)
{
    struct rdma_ucm_listen command = {.id = id.handle, .backlog = backlog};
    return COMMAND(id.channel, LISTEN, command, 0);
}

int resolve_address(struct id id, union address source, union address destination)
{
    struct rdma_ucm_resolve_addr command = {
        .id = id.handle, .timeout_ms = RESOLVE_MILLIS, .src_size = size_of(&source), .dst_size = size_of(&destination)};
    memcpy(&command.src_addr, &source, sizeof command.src_addr);
    memcpy(&command.dst_addr, &destination, sizeof command.dst_addr);
    return COMMAND(id.channel, RESOLVE_ADDR, command, 0);
}

int resolve_route(struct id id, uint32_t timeout_millis)
{
    struct rdma_ucm_resolve_route command = {.id = id.handle, .timeout_ms = timeout_millis};
    return COMMAND(id.channel, RESOLVE_ROUTE, command, 0);
}

int connect_with(struct id id, struct rdma_ucm_conn_param parameters)
{
    struct rdma_ucm_connect command = {.conn_param = parameters, .id = id.handle};
    return COMMAND(id.channel, CONNECT, command, 0);
}

int accept_with(struct id id, struct rdma_ucm_conn_param parameters, uint64_t user_handle)
{
    struct rdma_ucm_accept command = {.uid = user_handle, .conn_param = parameters, .id = id.handle};
    return COMMAND(id.channel, ACCEPT, command, 0);
}

int establish(struct id id)
{
    return accept_with(id, (struct rdma_ucm_conn_param){.valid = 0}, 0);
}

int reject(struct id id, int reason, int private_data_length)
{
    struct rdma_ucm_reject command = {.id = id.handle, .private_data_len = private_data_length, .reason = reason};
    memset(command.private_data, 'r', sizeof command.private_data);
    return COMMAND(id.channel, REJECT, command, 0);
}

int disconnect(struct id id)
{
    struct rdma_ucm_disconnect command = {.id = id.handle};
    return COMMAND(id.channel, DISCONNECT, command, 0);
}

int notify(struct id id, uint32_t event)
{
    struct rdma_ucm_notify command = {.id = id.handle, .event = event};
    return COMMAND(id.channel, NOTIFY, command, 0);
}

int join(struct id id, union address group, int flags, uint32_t *membership)
{
    uint32_t unwanted;
    struct rdma_ucm_join_mcast command = {.response = (uintptr_t)(membership ?: &unwanted),
                                          .uid = USER_HANDLE,
                                          .id = id.handle,
                                          .addr_size = size_of(&group),
                                          .join_flags = flags};
    memcpy(&command.addr, &group, sizeof command.addr);
    return COMMAND(id.channel, JOIN_MCAST, command, sizeof unwanted);
}

int leave(int channel, uint32_t membership, uint32_t *events_read)
{
    uint32_t unwanted;
    struct rdma_ucm_destroy_id command = {.response = (uintptr_t)(events_read ?: &unwanted), .id = membership};
    return COMMAND(channel, LEAVE_MCAST, command, sizeof unwanted);
}

int get_event(int channel, struct rdma_ucm_event_resp *event)
{
    struct rdma_ucm_get_event command = {.response = (uintptr_t)event};
    return COMMAND(channel, GET_EVENT, command, sizeof *event);
}

static struct rdma_ucm_conn_param parameters_for(uint32_t qp_number)
{
    struct rdma_ucm_conn_param parameters = {.qp_num = qp_number,
                                             .private_data_len = 8,
                                             .responder_resources = 4,
                                             .initiator_depth = 2,
                                             .retry_count = 5,
                                             .rnr_retry_count = 6,
                                             .valid = 1};
    memset(parameters.private_data, 'p', sizeof parameters.private_data);
    return parameters;
}

struct rdma_ucm_conn_param usual_parameters(void)
{
    static _Atomic uint32_t next_qp_number = FIRST_QP_NUMBER;
    return parameters_for(next_qp_number++);
}

struct id make_id(int channel, int space)
{
    struct id id;
    MUST(create_id(channel, space, QP_RC, USER_HANDLE, &id) == 0);
    return id;
}

struct id make_listener(int channel, int space, const char *host, int port)
{
    struct id id = make_id(channel, space);
    MUST(bind_address(id, address_of(host, port)) == 0);
    MUST(listen_on(id, 0) == 0);
    return id;
}

void route_to(struct id id, const char *host, int port)
{
    MUST(resolve_address(id, address_of(NULL, 0), address_of(host, port)) == 0);
    expect(id.channel, ADDR_RESOLVED);
    MUST(resolve_route(id, RESOLVE_MILLIS) == 0);
    expect(id.channel, ROUTE_RESOLVED);
}

struct pair make_pair(int space, enum progress goal)
{
    struct pair pair = {.listener = make_listener(open_channel(), space, IPV4_ADDRESS, SERVICE_PORT),
                        .connector = make_id(open_channel(), space)};
    route_to(pair.connector, IPV4_ADDRESS, SERVICE_PORT);
    if (goal >= REQUESTED) {
        MUST(connect_with(pair.connector, usual_parameters()) == 0);
        pair.acceptor = expect_request(pair.listener.channel);
    }
    if (goal >= ACCEPTED) {
        MUST(accept_with(pair.acceptor, usual_parameters(), USER_HANDLE) == 0);
        expect(pair.connector.channel, space == RDMA_PS_UDP ? ESTABLISHED : CONNECT_RESPONSE);
    }
    if (goal >= CONNECTED) {
        MUST(establish(pair.connector) == 0);
        expect(pair.acceptor.channel, ESTABLISHED);
    }
    return pair;
}

void close_pair(struct pair pair)
{
    close(pair.connector.channel);
    close(pair.listener.channel);
    settle();
}

struct rdma_ucm_event_resp expect(int channel, enum event_type type)
{
    struct rdma_ucm_event_resp event;
    MUST(poll(&(struct pollfd){.fd = channel, .events = POLLIN}, 1, PATIENCE_MILLIS) == 1);
    MUST(get_event(channel, &event) == 0);
    MUST(event.event == type);
    return event;
}

struct id expect_request(int channel)
{
    return (struct id){channel, expect(channel, CONNECT_REQUEST).id};
}

void settle(void)
{
    static __thread int channel;
    channel = channel ?: open_channel();
    struct id id = make_id(channel, RDMA_PS_TCP);
    route_to(id, IPV4_ADDRESS, CLOSED_PORT);
    MUST(connect_with(id, parameters_for(FIRST_QP_NUMBER - 1)) == 0);
    expect(channel, REJECTED);
    MUST(destroy_id(id, NULL) == 0);
}
