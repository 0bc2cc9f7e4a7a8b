/* The set-up that most scenarios share. A function here abandons the scenario if it fails, unless it returns an errno.
 */
#ifndef VERBS_KIT_H
#define VERBS_KIT_H

#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stddef.h>

#include "scenario.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    PORT = 1,
    QKEY = 0x11111111,
    FIRST_PSN = 0x100,
    REMOTE_ACCESS = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC,
    FULL_ACCESS = IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS,
};

/* Opens the only device. Each call gives a context of its own. */
struct ibv_context *open_device(void);

/* A protection domain on a new context, which is its `context` field. */
struct ibv_pd *open_domain(void);

struct ibv_cq *make_cq(struct ibv_context *context, int entries);

/* Registers new, zeroed memory that starts on a page. The memory is the region's `addr`. */
struct ibv_mr *make_region(struct ibv_pd *pd, size_t bytes, int access);

/* Queues of 16 requests with 4 SGEs each, and 64 bytes inline. Only requests that ask for it are signaled. */
struct ibv_qp_init_attr usual_qp(enum ibv_qp_type type, struct ibv_cq *send_cq, struct ibv_cq *recv_cq);

/* A usual QP in RESET, with one CQ for both queues. */
struct ibv_qp *make_qp(struct ibv_pd *pd, enum ibv_qp_type type, struct ibv_cq *cq);

/* The path from one of the device's GIDs, such as IPV4_GID, to that same GID. */
struct ibv_ah_attr path_to_self(struct ibv_context *context, int gid_index);

/*
 * Every attribute that the steps to RTS need, for a peer on the same device: IPv4, an MTU of 1024, all remote access,
 * 4 READs or atomics each way, an ACK timeout of 1 s and every retry. Change what you like before using it.
 */
struct ibv_qp_attr usual_attributes(struct ibv_context *context, uint32_t peer_qp_number);

/* The mask that the specification requires for the step up to INIT, RTR or RTS. For other states, IBV_QP_STATE. */
int required_mask(enum ibv_qp_type type, enum ibv_qp_state next);

/* Takes one step, with the required mask. Returns 0 or an errno. */
int step_qp(struct ibv_qp *qp, struct ibv_qp_attr attributes, enum ibv_qp_state next);

/* Takes a QP from RESET through each state on the way to the goal. The way to SQD and ERR leads through RTS. */
void raise_qp(struct ibv_qp *qp, struct ibv_qp_attr attributes, enum ibv_qp_state goal);

/* Takes two QPs from RESET to RTS, each as the other's peer. */
void connect_qps(struct ibv_qp *one, struct ibv_qp *other);

/* Asks the device, since `qp->state` knows only of the program's own changes. */
enum ibv_qp_state state_of(struct ibv_qp *qp);

/* These return false if nothing came within PATIENCE_MILLIS. The event is acknowledged already. */
bool await_completion(struct ibv_cq *cq, struct ibv_wc *completion);
bool await_async_event(struct ibv_context *context, struct ibv_async_event *event);
bool await_state(struct ibv_qp *qp, enum ibv_qp_state state);

/* The names in verbs.h without their prefixes, such as RETRY_EXC_ERR. */
const char *status_name(enum ibv_wc_status status);
const char *completion_opcode_name(enum ibv_wc_opcode opcode);
const char *request_opcode_name(enum ibv_wr_opcode opcode);
const char *async_event_name(enum ibv_event_type event);
const char *state_name(enum ibv_qp_state state);
const char *qp_type_name(enum ibv_qp_type type);

#endif
