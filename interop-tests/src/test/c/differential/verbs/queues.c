/* Making and resizing completion queues and shared receive queues. */
#include <limits.h>
#include <unistd.h>

#include "support/control_kit.h"

static void try_cq(struct ibv_context *context, const char *subject, int entries, int vector)
{
    struct ibv_cq *cq = ibv_create_cq(context, entries, NULL, NULL, vector);
    observe(subject, "%s", !cq ? error_name(errno) : text("%d more", cq->cqe - entries));
}

SCENARIO(cq_sizes)
{
    struct ibv_context *context = open_device();
    static const int sizes[] = {INT_MIN, -1, 0, 1, 2, 3, 4, 255, 256, 32767, 32768, INT_MAX};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        try_cq(context, text("%d entries", sizes[i]), sizes[i], 0);
    try_cq(context, "max_cqe", limits_of(context).max_cqe, 0);
    try_cq(context, "above max_cqe", limits_of(context).max_cqe + 1, 0);
    try_cq(context, "the last vector", 1, context->num_comp_vectors - 1);
    try_cq(context, "beyond the last vector", 1, context->num_comp_vectors);
    try_cq(context, "vector -1", 1, -1);
}

SCENARIO(cq_channels)
{
    struct ibv_context *context = open_device();
    struct ibv_comp_channel false_channel = {.context = context, .fd = STDOUT_FILENO};
    observe_success("another file", ibv_create_cq(context, 1, NULL, &false_channel, 0));
    false_channel.fd = context->async_fd;
    observe_success("the asynchronous descriptor", ibv_create_cq(context, 1, NULL, &false_channel, 0));
    false_channel.fd = 999;
    observe_success("a closed descriptor", ibv_create_cq(context, 1, NULL, &false_channel, 0));
    observe_error("arming with no channel", ibv_req_notify_cq(make_cq(context, 1), 0));
}

SCENARIO(extended_cq)
{
    struct ibv_context *context = open_device();
    for (int bit = 0; bit < 13; bit++) {
        struct ibv_cq_init_attr_ex wanted = {.cqe = 1, .wc_flags = 1 << bit};
        observe_success(text("field %d", bit), ibv_create_cq_ex(context, &wanted));
    }
    for (int bit = 0; bit < 3; bit++) {
        struct ibv_cq_init_attr_ex wanted = {.cqe = 1, .comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS, .flags = 1 << bit};
        observe_success(text("flag %d", bit), ibv_create_cq_ex(context, &wanted));
    }
}

static void try_resize(struct ibv_cq *cq, const char *subject, int entries)
{
    int error = ibv_resize_cq(cq, entries);
    observe(subject, "%s, %d entries", error_name(error), cq->cqe);
}

SCENARIO(cq_resize)
{
    struct ibv_pd *pd = open_domain();
    struct ibv_cq *cq = make_cq(pd->context, 7), *other = make_cq(pd->context, 1);
    struct ibv_qp_init_attr wanted = usual_qp(IBV_QPT_RC, other, cq);
    wanted.srq = make_srq(pd, 16);
    struct ibv_qp *qp = ibv_create_qp(pd, &wanted);
    MUST(qp);
    raise_qp(qp, usual_attributes(pd->context, qp->qp_num), IBV_QPS_RTS);
    try_resize(cq, "to 0", 0);
    try_resize(cq, "to -1", -1);
    try_resize(cq, "above max_cqe", limits_of(pd->context).max_cqe + 1);

    /* Five receives stay in the queue, across the end of its ring. */
    struct ibv_wc completion;
    for (int id = 0; id < 10; id++) {
        MUST(post_shared_receive(wanted.srq, id) == 0);
        post_empty(qp, IBV_WR_SEND, id, 0);
        MUST(await_completion(other, &completion));
        MUST(id >= 5 || await_completion(cq, &completion));
    }
    try_resize(cq, "below its contents", 4);
    try_resize(cq, "to its contents", 5);
    try_resize(cq, "larger", 100);
    for (int i = 0; ibv_poll_cq(cq, 1, &completion) == 1; i++)
        observe(text("completion %d", i), "%lu", completion.wr_id);
    try_resize(cq, "when empty", 1);
}

static const char *describe_srq(struct ibv_srq *srq)
{
    struct ibv_srq_attr now;
    MUST(ibv_query_srq(srq, &now) == 0);
    return text("%u receives of %u SGEs, limit %u", now.max_wr, now.max_sge, now.srq_limit);
}

static void try_srq(struct ibv_pd *pd, const char *subject, uint32_t receives, uint32_t sges, uint32_t limit)
{
    struct ibv_srq_init_attr wanted = {.attr = {receives, sges, limit}};
    struct ibv_srq *srq = ibv_create_srq(pd, &wanted);
    if (srq)
        observe(subject, "granted %u of %u, has %s", wanted.attr.max_wr, wanted.attr.max_sge, describe_srq(srq));
    else
        observe_error(subject, errno);
}

SCENARIO(srq_sizes)
{
    struct ibv_pd *pd = open_domain();
    static const uint32_t receives[] = {0, 1, 2, 3, 4, 32767, UINT32_MAX}, sges[] = {0, 27, 28, 33, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(receives); i++)
        try_srq(pd, text("%u receives", receives[i]), receives[i], 1, 0);
    for (size_t i = 0; i < COUNT_OF(sges); i++)
        try_srq(pd, text("%u SGEs", sges[i]), 1, sges[i], 0);
    try_srq(pd, "above max_srq_wr", limits_of(pd->context).max_srq_wr + 1, 1, 0);
    try_srq(pd, "a limit", 8, 1, 4);
    try_srq(pd, "a limit above its size", 8, 1, 100);
}

SCENARIO(extended_srq)
{
    struct ibv_pd *pd = open_domain();
    struct ibv_srq_init_attr_ex wanted = {.attr = {4, 1, 0}, .pd = pd, .cq = make_cq(pd->context, 1)};
    observe_success("no domain", ibv_create_srq_ex(pd->context, &wanted));
    wanted.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD;
    observe_success("basic", ibv_create_srq_ex(pd->context, &wanted));
    wanted.srq_type = IBV_SRQT_TM;
    wanted.comp_mask |= IBV_SRQ_INIT_ATTR_TM | IBV_SRQ_INIT_ATTR_CQ;
    wanted.tm_cap = (struct ibv_tm_cap){1, 1};
    observe_success("tag matching", ibv_create_srq_ex(pd->context, &wanted));
}

/* Changes an SRQ that has room for 15 receives. */
static void try_change(struct ibv_pd *pd, const char *subject, int posted, uint32_t armed, int mask, uint32_t receives,
                       uint32_t limit)
{
    struct ibv_srq *srq = make_srq(pd, 8);
    for (int i = 0; i < posted; i++)
        MUST(post_shared_receive(srq, i) == 0);
    MUST(ibv_modify_srq(srq, &(struct ibv_srq_attr){.srq_limit = armed}, IBV_SRQ_LIMIT) == 0);
    int error = ibv_modify_srq(srq, &(struct ibv_srq_attr){receives, 9, limit}, mask), room = 0;
    while (post_shared_receive(srq, 0) == 0)
        room++;
    observe(subject, "%s, %s, room for %d", error_name(error), describe_srq(srq), room);
}

SCENARIO(srq_changes)
{
    enum { SIZE = IBV_SRQ_MAX_WR, LIMIT = IBV_SRQ_LIMIT };
    struct ibv_pd *pd = open_domain();
    try_change(pd, "nothing", 0, 3, 0, 0, 0);
    try_change(pd, "an unknown bit", 0, 3, 4, 0, 0);
    try_change(pd, "disarm", 0, 3, LIMIT, 0, 0);
    try_change(pd, "a limit at the granted size", 0, 0, LIMIT, 0, 15);
    try_change(pd, "a limit above the granted size", 0, 0, LIMIT, 0, 16);
    try_change(pd, "the greatest limit", 0, 0, LIMIT, 0, UINT32_MAX);
    try_change(pd, "to 0", 0, 0, SIZE, 0, 0);
    try_change(pd, "above max_srq_wr", 0, 0, SIZE, limits_of(pd->context).max_srq_wr + 1, 0);
    try_change(pd, "grow when full", 15, 0, SIZE, 16, 0);
    try_change(pd, "shrink to its contents", 5, 0, SIZE, 5, 0);
    try_change(pd, "shrink to what rounds up to its contents", 7, 0, SIZE, 4, 0);
    try_change(pd, "shrink below its contents", 8, 0, SIZE, 7, 0);
    try_change(pd, "shrink below its limit", 0, 6, SIZE, 5, 0);
    try_change(pd, "a refused size with a sound limit", 8, 1, SIZE | LIMIT, 3, 2);
    try_change(pd, "both, shrinking below the old limit", 0, 9, SIZE | LIMIT, 3, 2);
    try_change(pd, "both, with a limit above the old size", 0, 0, SIZE | LIMIT, 100, 50);
    try_change(pd, "both, with a limit above the new size", 0, 0, SIZE | LIMIT, 3, 9);
}
