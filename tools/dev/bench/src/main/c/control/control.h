/*
 * Times every control call of libibverbs and librdmacm beside 10 and beside 10,000 objects of each kind.
 * calls.c has the calls, crowds.c the kinds of object, objects.c what both make, and main.c the method.
 */
#ifndef CONTROL_H
#define CONTROL_H

#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>
#include <stdbool.h>

#define MUST(condition) ((condition) ? (void)0 : fail(#condition))

/* Times a step that must succeed. ControlCalls.java finds the names by this macro. */
#define TIMED(name, succeeds) (start_timing(), MUST(succeeds), finish_timing(name))

void start_timing(void);
void finish_timing(const char *call);
_Noreturn void fail(const char *step);

/* Makes each call a few times at most, and leaves no object behind. */
void make_every_call(void);

struct crowd {
    const char *name;
    void (*add_one)(void);
    /* How many descriptors each takes. */
    int descriptors;
};

/* It ends with an entry that has no name. */
extern const struct crowd crowds[];

enum { PORT = 1, IPV4_GID = 1, BUFFER_BYTES = 4096, QUEUE_DEPTH = 8 };

/* The calls and the crowds use the same objects, so that any list that one of them keeps is a long one. */
struct common {
    struct sockaddr_in address;
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_comp_channel *completions;
    struct ibv_cq *cq;
    struct ibv_srq *srq;
    struct ibv_mr *region;
    struct ibv_ah_attr path;
    struct ibv_qp *datagram_qp;
    /* The ids of one side each, and those whose events nobody reads. */
    struct rdma_event_channel *active, *passive, *unread;
    struct rdma_cm_id *listener;
};

extern struct common common;

void open_common(const char *address);

struct ibv_qp_init_attr qp_attributes(enum ibv_qp_type type);
struct ibv_qp *make_qp(struct ibv_qp_init_attr attributes);
struct ibv_srq *make_srq(void);
struct ibv_xrcd *open_xrcd(int file);

/* One step of an RC QP that is its own peer. */
bool step_qp(struct ibv_qp *qp, enum ibv_qp_state next);
void post_receives(struct ibv_qp *qp, int count);

/* A QP in ERR, whose LAST_WQE_REACHED stays unread. */
struct ibv_qp *make_qp_with_unread_event(void);

/* A CQ on the common channel, whose event stays unread. */
struct ibv_cq *make_cq_with_unread_event(void);

struct rdma_cm_id *make_id(struct rdma_event_channel *channel, enum rdma_port_space space);
bool bind_id(struct rdma_cm_id *id);
bool resolve_listener(struct rdma_cm_id *id);

/* An active id with a route to the listener. */
struct rdma_cm_id *make_routed_id(void);
void give_qp(struct rdma_cm_id *id);

/* Reads events until one has this type, and returns its id. */
struct rdma_cm_id *await_event(struct rdma_event_channel *channel, enum rdma_cm_event_type type);

#endif
