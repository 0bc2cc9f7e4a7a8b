/* The ways in which a request, or the receive that awaits it, can be wrong about memory. */
#ifndef FLAWS_H
#define FLAWS_H

#include "pair.h"

enum place { LOCAL, REMOTE, RECEIVE };

enum fault {
    WRONG_KEY,
    DEREGISTERED,
    OTHER_DOMAIN,
    NO_RIGHT,
    STARTS_BEFORE,
    ENDS_AFTER,
    MISALIGNED,
    TOO_SHORT,
};

struct flaw {
    const char *name;
    enum place place;
    enum fault fault;
};

extern const struct flaw FLAWS[20];

bool applies_to(const struct flaw *flaw, enum ibv_wr_opcode opcode);

/* Spoils a request with one SGE of at least 2 bytes, or its receive. Returns a region to deregister after the outcome,
 * or NULL. */
struct ibv_mr *spoil(const struct flaw *flaw, struct request *request, struct ibv_sge *receive);

#endif
