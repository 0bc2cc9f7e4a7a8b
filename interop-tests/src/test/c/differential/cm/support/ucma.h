/*
 * The commands of /dev/infiniband/rdma_cm, without librdmacm, which refuses much by itself and crashes on more.
 * A function that returns an int returns 0 or an errno. The others abandon the scenario if they fail.
 */
#ifndef UCMA_H
#define UCMA_H

#include <rdma/rdma_user_cm.h>
#include <stddef.h>

#include "addresses.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Sends RDMA_USER_CM_CMD_<name> with this structure, and room for so many bytes of response. */
#define COMMAND(channel, name, body, room) send_command(channel, RDMA_USER_CM_CMD_##name, &(body), sizeof(body), room)

/* The numbers of verbs.h and rdma_cma.h, which cannot be included beside the kernel's header. */
enum { QP_RC = 2, QP_UC, QP_UD, QP_RAW_PACKET = 8, QP_XRC_SEND, QP_XRC_RECV };
enum { QP_RESET, QP_INIT, QP_RTR, QP_RTS, QP_SQD, QP_SQE, QP_ERR };
enum { COMM_EST = 4, PATH_MIG = 6 };
enum event_type {
    ADDR_RESOLVED,
    ADDR_ERROR,
    ROUTE_RESOLVED,
    ROUTE_ERROR,
    CONNECT_REQUEST,
    CONNECT_RESPONSE,
    CONNECT_ERROR,
    UNREACHABLE,
    REJECTED,
    ESTABLISHED,
    DISCONNECTED,
    DEVICE_REMOVAL,
    MULTICAST_JOIN,
    MULTICAST_ERROR,
    ADDR_CHANGE,
    TIMEWAIT_EXIT,
};

/* What the program calls an id unless it needs to tell several apart. */
enum { USER_HANDLE = 0x1234 };

struct id {
    int channel;
    uint32_t handle;
};

/* A listener, and both ends of a connection through it. The connector has a channel of its own. */
struct pair {
    struct id listener, connector, acceptor;
};

/* How far make_pair goes. */
enum progress { ROUTED, REQUESTED, ACCEPTED, CONNECTED };

/* It does not block. */
int open_channel(void);

int send_command(int channel, uint32_t number, const void *body, size_t size, size_t room);

int create_id(int channel, int space, int qp_type, uint64_t user_handle, struct id *id);
int destroy_id(struct id id, uint32_t *events_read);
int migrate_id(struct id *id, int channel, uint32_t *events_read);
int set_option(struct id id, int level, int name, const void *value, uint32_t size);
int set_flag(struct id id, int name, int value);
int set_byte(struct id id, int name, uint8_t value);
int bind_address(struct id id, union address address);
int listen_on(struct id id, uint32_t backlog);
int resolve_address(struct id id, union address source, union address destination);
int resolve_route(struct id id, uint32_t timeout_millis);
int connect_with(struct id id, struct rdma_ucm_conn_param parameters);
int accept_with(struct id id, struct rdma_ucm_conn_param parameters, uint64_t user_handle);
int establish(struct id id);
int reject(struct id id, int reason, int private_data_length);
int disconnect(struct id id);
int notify(struct id id, uint32_t event);
int join(struct id id, union address group, int flags, uint32_t *membership);
int leave(int channel, uint32_t membership, uint32_t *events_read);
int get_event(int channel, struct rdma_ucm_event_resp *event);

/* Each call names another QP, as a QP can be in only one connection. There is no such QP, and none is needed. */
struct rdma_ucm_conn_param usual_parameters(void);

/* An id for RC in RDMA_PS_TCP or RDMA_PS_IB, and for UD in the other spaces. */
struct id make_id(int channel, int space);
struct id make_listener(int channel, int space, const char *host, int port);

/* Resolves the address and the route, and reads both events. */
void route_to(struct id id, const char *host, int port);

struct pair make_pair(int space, enum progress goal);

/* Closes both channels, and waits until the CM is quiet. */
void close_pair(struct pair pair);

/* Waits for the next event, which must be of this type. */
struct rdma_ucm_event_resp expect(int channel, enum event_type type);

/* Waits for a request, and returns its id. */
struct id expect_request(int channel);

/* Returns when all that earlier calls set off has happened: it sends a request of its own after them, through the same
 * queues. */
void settle(void);

#endif
