/* What the scenarios of the control path share. */
#ifndef CONTROL_KIT_H
#define CONTROL_KIT_H

#include <errno.h>

#include "support/verbs_kit.h"

/* One bit of ibv_qp_attr_mask. */
struct mask_bit {
    int bit;
    const char *name;
};

enum { MASK_BITS = 20, UNKNOWN_HANDLE = 9999 };

/* All but IBV_QP_STATE. */
extern const struct mask_bit mask_bits[MASK_BITS];

/* For a call that returns a new object, or NULL with an errno. */
int error_of(const void *object);

/* From text such as "ff0e::1" or "::ffff:192.0.2.1". */
union ibv_gid parse_gid(const char *address);
const char *gid_text(union ibv_gid gid);

struct ibv_device_attr limits_of(struct ibv_context *context);
struct ibv_qp_attr attributes_of(struct ibv_qp *qp);
struct ibv_srq *make_srq(struct ibv_pd *pd, int receives);

/* A usual QP that is connected to itself. In SQD it has drained. */
struct ibv_qp *make_qp_in(struct ibv_pd *pd, enum ibv_qp_type type, struct ibv_cq *cq, enum ibv_qp_state state);
void await_drained(struct ibv_qp *qp);

/* These post an empty request. A send is signaled. */
void post_empty(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint64_t id, int flags);
int post_shared_receive(struct ibv_srq *srq, uint64_t id);

/* Every attribute that a query gives, in one line. */
const char *describe_qp(struct ibv_qp *qp);

bool is_readable(int descriptor, int millis);
void set_nonblocking(int descriptor);

#endif
