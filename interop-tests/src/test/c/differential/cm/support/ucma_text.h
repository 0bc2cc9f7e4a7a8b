/* What an id and its events show, as text for an observation. */
#ifndef UCMA_TEXT_H
#define UCMA_TEXT_H

#include "ucma.h"

/* With the parameters of a connection, or those of a datagram service. */
const char *event_text(const struct rdma_ucm_event_resp *event, bool datagram);

/* Reads all waiting events, and lists their types and statuses. TIMEWAIT_EXIT is left out, as it depends on the time.
 */
const char *drain_events(int channel);

/* The same for the next event only, with all its fields. */
const char *next_event(int channel, bool datagram);

/* The answers to each kind of query. */
const char *addresses_text(struct id id);
const char *gids_text(struct id id);
const char *path_text(struct id id);
const char *route_text(struct id id);
const char *qp_step_text(struct id id, uint32_t qp_state);

/* Observes all of those. */
void observe_id(const char *name, struct id id);

#endif
