/*
 * Two QPs of one device that talk to each other, and a way to observe all that they have done. A case opens a pair,
 * posts some work, calls observe_outcome, and closes the pair.
 */
#ifndef PAIR_H
#define PAIR_H

#include <stdint.h>

#include "support/verbs_kit.h"

enum {
    MTU = 1024,
    DATAGRAM_MTU = 4096,
    GRH_BYTES = 40,
    REGION_BYTES = 32768,
    MOST_SGES = 4,
    MOST_INLINE = 64,
    IMMEDIATE = 0x01020304,
};

/* Where requests take and put their data in a region, unless a case says otherwise. */
enum { LOCAL_AT = 0, REMOTE_AT = 8192, RECEIVE_AT = 16384, PART_BYTES = 8192 };

enum posting_call { POST_SEND, WR_CALLS };

struct end {
    const char *name;
    struct end *peer;
    struct ibv_qp *qp;
    struct ibv_cq *send_cq;
    struct ibv_cq *recv_cq;
    struct ibv_mr *region;
    /* Takes the front of each UD receive, which has fields that vary from run to run. */
    struct ibv_mr *grh;
    struct ibv_ah *address;
    /* For the next connection. There is no ACK timer and no RNR retry, so that nothing depends on time. */
    struct ibv_qp_attr attributes;
    /* Set while its sends are not expected to finish. */
    bool held;
    /* Whether the peer could answer when the last send was posted. */
    bool is_answered;

    /* Requests are numbered from 1 in each queue. */
    uint64_t sends_posted, last_signaled, last_send_completed;
    uint64_t receives_posted, last_receive_completed;
    unsigned char seen[REGION_BYTES];
};

struct pair {
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct end a, b;
};

/* What is unusual about a pair. Each field but the type is for b's receives. */
struct pair_options {
    enum ibv_qp_type type;
    struct ibv_srq *srq;
    struct ibv_comp_channel *channel;
};

/* A work request with room for more SGEs than a QP takes. */
struct request {
    struct ibv_send_wr wr;
    struct ibv_sge sges[MOST_SGES + 1];
};

extern const enum ibv_qp_type QP_TYPES[3];
extern const enum ibv_wr_opcode DATA_OPCODES[7];

/* The one protection domain of this process's pairs. */
struct ibv_pd *shared_domain(void);

/* Both QPs are in RESET, and the regions hold different patterns. */
struct pair *open_pair(struct pair_options options);
void connect_pair(struct pair *pair);
struct pair *connected_pair(enum ibv_qp_type type);
void close_pair(struct pair *pair);
void move_to(struct end *end, enum ibv_qp_state state);

bool offers(enum ibv_qp_type type, enum ibv_wr_opcode opcode);
bool is_atomic(enum ibv_wr_opcode opcode);
bool is_send(enum ibv_wr_opcode opcode);
bool takes_receive(enum ibv_wr_opcode opcode);
const char *posting_call_name(enum posting_call call);

uint64_t address_in(const struct ibv_mr *region, size_t offset);
struct ibv_sge sge_in(const struct ibv_mr *region, size_t offset, uint32_t length);

/* A sound, signaled request with one SGE. An atomic gets 8 bytes whatever the length, and a compare-swap matches. */
struct request request_for(const struct end *from, enum ibv_wr_opcode opcode, uint32_t length);

/* Names remote memory in the fields that the opcode uses. */
void aim(struct request *request, uint64_t address, uint32_t rkey);

/* These give the requests their wr_ids, and return 0 or an errno. */
int post_list(struct end *from, struct request *requests, int count, enum posting_call call);
int post(struct end *from, struct request request);
int post_receive_into(struct end *end, const struct ibv_sge *sges, int count);
int post_receive(struct end *end, uint32_t length);

/* Returns when the device has done all that it was ready to do. */
void let_device_work(void);

/*
 * Waits until the pair is at rest, and observes what has happened since the last call: completions, QP states,
 * asynchronous events and changes to memory. Returns whether all completions were successes.
 */
bool observe_outcome(struct pair *pair, const char *subject);

/* Reads all waiting asynchronous events. */
const char *take_events(const struct pair *pair);

#endif
