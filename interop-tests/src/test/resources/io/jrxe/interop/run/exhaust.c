/*
 * exhaust heap|descriptors|rings|mappings: uses up one thing, tries every call that makes an object, gives the thing
 * back, and tries them again. Each line is "short" or "again", a call, and its outcome.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <rdma/rdma_cma.h>

#include "endpoint.h"

enum { MOST_FILLERS = 1 << 20, DEEP_QUEUE = 32767 };

static struct endpoint end;
static struct ibv_qp *datagram_qp;
static struct rdma_event_channel *events;
static struct rdma_cm_id *datagram_id;
static void *fillers[MOST_FILLERS];

static struct ibv_qp *create_qp(enum ibv_qp_type type, uint32_t depth)
{
    uint32_t entries = depth == DEEP_QUEUE ? 32 : 1;
    struct ibv_qp_init_attr init = {
        .send_cq = end.cq, .recv_cq = end.cq, .cap = {depth, depth, entries, entries, 0}, .qp_type = type};
    return ibv_create_qp(end.pd, &init);
}

static void *make_filler(const char *resource)
{
    if (!strcmp(resource, "descriptors"))
        return ibv_create_comp_channel(end.context);
    if (!strcmp(resource, "mappings"))
        return ibv_create_cq(end.context, 1, NULL, NULL, 0);
    return create_qp(IBV_QPT_RC, strcmp(resource, "rings") ? 1 : DEEP_QUEUE);
}

static int destroy_filler(const char *resource, void *filler)
{
    if (!strcmp(resource, "descriptors"))
        return ibv_destroy_comp_channel(filler);
    return strcmp(resource, "mappings") ? ibv_destroy_qp(filler) : ibv_destroy_cq(filler);
}

/* Makes as many QPs as the device advertises, and then leaves room for one. */
static void reach_max_qp(void)
{
    struct ibv_device_attr device;
    struct ibv_qp *last = NULL;
    MUST(!ibv_query_device(end.context, &device));
    for (int count = 1; count < device.max_qp; count++)
        MUST(last = create_qp(IBV_QPT_RC, 1));
    MUST(!ibv_destroy_qp(last));
}

static void report(const char *phase, const char *call, bool succeeded)
{
    printf("%s %s %s\n", phase, call, succeeded ? "ok" : strerrorname_np(errno));
}

static void try_every_call(const char *phase)
{
    struct ibv_ah_attr path = {.is_global = 1, .port_num = 1, .grh = {.sgid_index = 1, .hop_limit = 1}};
    MUST(!ibv_query_gid(end.context, 1, 1, &path.grh.dgid));
    struct ibv_xrcd_init_attr domain = {.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
                                        .fd = open("exhaust.c", O_RDONLY),
                                        .oflags = O_CREAT};
    union ibv_gid group = {.raw = {[10] = 0xFF, 0xFF, 239, 1, 2, 3}};
    struct sockaddr_in group_address = {.sin_family = AF_INET, .sin_addr = {inet_addr("239.1.2.3")}};
    struct rdma_cm_id *id;

    report(phase, "ibv_query_port", !ibv_query_port(end.context, 1, &(struct ibv_port_attr){0}));
    report(phase, "ibv_open_device", ibv_open_device(end.context->device));
    report(phase, "ibv_alloc_pd", ibv_alloc_pd(end.context));
    report(phase, "ibv_create_ah", ibv_create_ah(end.pd, &path));
    report(phase, "ibv_reg_mr", ibv_reg_mr(end.pd, end.memory, 64, EVERY_RIGHT));
    report(phase, "ibv_alloc_mw", ibv_alloc_mw(end.pd, IBV_MW_TYPE_2));
    report(phase, "ibv_create_comp_channel", ibv_create_comp_channel(end.context));
    report(phase, "ibv_create_cq", ibv_create_cq(end.context, 1, NULL, NULL, 0));
    report(phase, "ibv_create_qp", create_qp(IBV_QPT_RC, 1));
    report(phase, "ibv_create_srq", ibv_create_srq(end.pd, &(struct ibv_srq_init_attr){.attr = {1, 1, 0}}));
    report(phase, "ibv_open_xrcd", ibv_open_xrcd(end.context, &domain));
    report(phase, "ibv_attach_mcast", !ibv_attach_mcast(datagram_qp, &group, 0));
    report(phase, "rdma_create_event_channel", rdma_create_event_channel());
    report(phase, "rdma_create_id", !rdma_create_id(events, &id, NULL, RDMA_PS_TCP));
    report(phase, "rdma_join_multicast", !rdma_join_multicast(datagram_id, (struct sockaddr *)&group_address, NULL));
}

int main(int count, char **arguments)
{
    MUST(count == 2);
    const char *resource = arguments[1];
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    end = open_endpoint(4096);
    MUST(datagram_qp = create_qp(IBV_QPT_UD, 1));
    MUST(events = rdma_create_event_channel());
    MUST(!rdma_create_id(events, &datagram_id, NULL, RDMA_PS_UDP));
    MUST(!rdma_bind_addr(datagram_id, (struct sockaddr *)&address));

    if (!strcmp(resource, "mappings"))
        reach_max_qp();
    int made = 0;
    while (made < MOST_FILLERS && (fillers[made] = make_filler(resource)))
        made++;
    report("filling", resource, made == MOST_FILLERS);
    try_every_call("short");

    while (made-- > 0)
        MUST(!destroy_filler(resource, fillers[made]));
    try_every_call("again");
    return 0;
}
