#include "ucma_text.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_BYTES = 512 };

static const char *event_name(const struct rdma_ucm_event_resp *event)
{
    static const char *const names[] = {
        "ADDR_RESOLVED",  "ADDR_ERROR",      "ROUTE_RESOLVED", "ROUTE_ERROR",   "CONNECT_REQUEST", "CONNECT_RESPONSE",
        "CONNECT_ERROR",  "UNREACHABLE",     "REJECTED",       "ESTABLISHED",   "DISCONNECTED",    "DEVICE_REMOVAL",
        "MULTICAST_JOIN", "MULTICAST_ERROR", "ADDR_CHANGE",    "TIMEWAIT_EXIT",
    };
    MUST(event->event < COUNT_OF(names));
    int status = event->status;
    if (status == 0)
        return names[event->event];
    return status < 0 ? text("%s %s", names[event->event], error_name(-status))
                      : text("%s %d", names[event->event], status);
}

/* Scenarios fill private data with one letter, and the CM pads it with zeros. */
static const char *private_data_text(const uint8_t *data, int length)
{
    return text("data %zu of %d", strnlen((const char *)data, RDMA_MAX_PRIVATE_DATA), length);
}

/* A flow label comes from an ephemeral port, so only its presence is shown. */
static const char *address_vector_text(const struct ib_uverbs_ah_attr *vector)
{
    if (!vector->is_global)
        return "no address";
    return text("to %s from GID %d port %d label %d hops %d class %d sl %d rate %d", gid_text(vector->grh.dgid),
                vector->grh.sgid_index, vector->port_num, vector->grh.flow_label != 0, vector->grh.hop_limit,
                vector->grh.traffic_class, vector->sl, vector->static_rate);
}

const char *event_text(const struct rdma_ucm_event_resp *event, bool datagram)
{
    const struct rdma_ucm_ud_param *service = &event->param.ud;
    const struct rdma_ucm_conn_param *terms = &event->param.conn;
    if (datagram)
        return text("%s, qp %x qkey %x, %s, %s", event_name(event), service->qp_num, service->qkey,
                    private_data_text(service->private_data, service->private_data_len),
                    address_vector_text(&service->ah_attr));
    return text("%s, qp %x srq %d ird %d ord %d flow %d retry %d rnr %d ece %x/%x, %s", event_name(event),
                terms->qp_num, terms->srq, terms->responder_resources, terms->initiator_depth, terms->flow_control,
                terms->retry_count, terms->rnr_retry_count, event->ece.vendor_id, event->ece.attr_mod,
                private_data_text(terms->private_data, terms->private_data_len));
}

const char *drain_events(int channel)
{
    char list[TEXT_BYTES] = "";
    struct rdma_ucm_event_resp event;
    while (get_event(channel, &event) == 0) {
        size_t used = strlen(list);
        if (event.event != TIMEWAIT_EXIT)
            snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", event_name(&event));
    }
    return *list ? text("%s", list) : "none";
}

const char *next_event(int channel, bool datagram)
{
    struct rdma_ucm_event_resp event;
    return get_event(channel, &event) == 0 ? event_text(&event, datagram) : "none";
}

static int query(struct id id, int subject, void *response, size_t room)
{
    struct rdma_ucm_query command = {.response = (uintptr_t)response, .id = id.handle, .option = subject};
    return COMMAND(id.channel, QUERY, command, room);
}

static const char *ends_text(struct id id, int subject)
{
    struct rdma_ucm_query_addr_resp ends = {0};
    int error = query(id, subject, &ends, sizeof ends);
    if (error)
        return error_name(error);
    return text("%s (%d B) to %s (%d B), device %llx port %d pkey %x", address_text(&ends.src_addr), ends.src_size,
                address_text(&ends.dst_addr), ends.dst_size, (unsigned long long)be64toh(ends.node_guid), ends.port_num,
                ends.pkey);
}

const char *addresses_text(struct id id)
{
    return ends_text(id, RDMA_USER_CM_QUERY_ADDR);
}

const char *gids_text(struct id id)
{
    return ends_text(id, RDMA_USER_CM_QUERY_GID);
}

const char *path_text(struct id id)
{
    struct {
        uint32_t count, reserved, flags, more_reserved;
        uint64_t service_id;
        uint8_t destination[16], source[16];
        uint32_t lids; /* on RoCE, Linux leaves part of a MAC address here */
        uint32_t label_and_hops;
        uint8_t traffic_class, reversible;
        uint16_t pkey, service_level;
        uint8_t mtu, rate, lifetime, rest[7], spare[8];
    } path = {0};
    int error = query(id, RDMA_USER_CM_QUERY_PATH, &path, sizeof path);
    if (error || path.count == 0)
        return error ? error_name(error) : "none";
    return text("flags %x service %llx %s to %s label %d hops %d class %d reversible %x pkey %x sl %x mtu %x "
                "rate %x lifetime %x",
                path.flags, (unsigned long long)be64toh(path.service_id), gid_text(path.source),
                gid_text(path.destination), be32toh(path.label_and_hops) >> 8 != 0, be32toh(path.label_and_hops) & 0xff,
                path.traffic_class, path.reversible, path.pkey, path.service_level, path.mtu, path.rate, path.lifetime);
}

const char *route_text(struct id id)
{
    struct rdma_ucm_query_route_resp route = {0};
    struct rdma_ucm_query command = {.response = (uintptr_t)&route, .id = id.handle};
    int error = COMMAND(id.channel, QUERY_ROUTE, command, sizeof route);
    if (error)
        return error_name(error);
    const struct ib_user_path_rec *path = route.ib_route;
    /* An InfiniBand address does not fit, so only its start is there. */
    bool fits = route.src_addr.sin6_family != AF_IB && route.dst_addr.sin6_family != AF_IB;
    return text("%s to %s, device %llx port %d, %u paths: %s to %s pkey %x label %d hops %d class %d reversible %u "
                "count %d mtu %d/%u rate %d/%d lifetime %d/%d",
                fits ? address_text(&route.src_addr) : "ib", fits ? address_text(&route.dst_addr) : "ib",
                (unsigned long long)be64toh(route.node_guid), route.port_num, route.num_paths, gid_text(path->sgid),
                gid_text(path->dgid), path->pkey, path->flow_label != 0, path->hop_limit, path->traffic_class,
                path->reversible, path->numb_path, path->mtu_selector, path->mtu, path->rate_selector, path->rate,
                path->packet_life_time_selector, path->packet_life_time);
}

const char *qp_step_text(struct id id, uint32_t qp_state)
{
    struct ib_uverbs_qp_attr step;
    struct rdma_ucm_init_qp_attr command = {.response = (uintptr_t)&step, .id = id.handle, .qp_state = qp_state};
    int error = COMMAND(id.channel, INIT_QP_ATTR, command, sizeof step);
    if (error)
        return error_name(error);
    return text(
        "mask %x state %u port %d qkey %x access %x mtu %u qp %x ird %d ord %d rnr timer %d timeout %d retry %d "
        "rnr %d, %s",
        step.qp_attr_mask, step.qp_state, step.port_num, step.qkey, step.qp_access_flags, step.path_mtu,
        step.dest_qp_num, step.max_dest_rd_atomic, step.max_rd_atomic, step.min_rnr_timer, step.timeout, step.retry_cnt,
        step.rnr_retry, address_vector_text(&step.ah_attr));
}

void observe_id(const char *name, struct id id)
{
    static const char *const states[] = {"RESET", "INIT", "RTR", "RTS"};
    char own_name[TEXT_BYTES], subject[2 * TEXT_BYTES];
    snprintf(own_name, sizeof own_name, "%s", name);
    const struct {
        const char *name;
        const char *(*answer)(struct id);
    } queries[] = {{"addresses", addresses_text}, {"GIDs", gids_text}, {"path", path_text}, {"route", route_text}};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        snprintf(subject, sizeof subject, "%s, %s", own_name, queries[i].name);
        observe(subject, "%s", queries[i].answer(id));
    }
    for (size_t state = 0; state < COUNT_OF(states); state++) {
        snprintf(subject, sizeof subject, "%s, step to %s", own_name, states[state]);
        observe(subject, "%s", qp_step_text(id, state));
    }
}
