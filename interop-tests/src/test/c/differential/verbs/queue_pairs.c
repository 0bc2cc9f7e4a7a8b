/* Making QPs, and taking them through their states. */
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/control_kit.h"

static const enum ibv_qp_type types[] = {IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD};
/* Only a failed send leads to SQE. */
static const enum ibv_qp_state states[] = {IBV_QPS_RESET, IBV_QPS_INIT, IBV_QPS_RTR,
                                           IBV_QPS_RTS,   IBV_QPS_SQD,  IBV_QPS_ERR};

static struct ibv_pd *pd;
static struct ibv_cq *cq;

static void set_up(void)
{
    pd = open_domain();
    cq = make_cq(pd->context, 64);
}

static const char *describe_sizes(struct ibv_qp_cap cap)
{
    return text("%u+%u requests, %u+%u SGEs, %u inline", cap.max_send_wr, cap.max_recv_wr, cap.max_send_sge,
                cap.max_recv_sge, cap.max_inline_data);
}

static void try_sizes(const char *subject, struct ibv_srq *srq, struct ibv_qp_cap cap)
{
    struct ibv_qp_init_attr wanted = {.qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq, .srq = srq, .cap = cap};
    struct ibv_qp *qp = ibv_create_qp(pd, &wanted);
    if (!qp) {
        observe_error(subject, errno);
        return;
    }
    observe(subject, "granted %s, has %s", describe_sizes(wanted.cap), describe_sizes(attributes_of(qp).cap));
    MUST(ibv_destroy_qp(qp) == 0);
}

SCENARIO(sizes)
{
    set_up();
    uint32_t too_deep = limits_of(pd->context).max_qp_wr + 1;
    static const struct ibv_qp_cap sizes[] = {
        {0, 0, 0, 0, 0},    {1, 1, 1, 1, 0},     {2, 3, 2, 3, 1},          {4, 8, 1, 1, 17},         {1, 1, 1, 1, 100},
        {1, 1, 32, 32, 0},  {1, 1, 33, 1, 0},    {1, 1, 1, 33, 0},         {1, 1, 0, 0, 512},        {1, 1, 0, 0, 513},
        {1, 1, 1, 1, 1025}, {32767, 1, 1, 1, 0}, {UINT32_MAX, 1, 1, 1, 0}, {1, 1, 1, 1, UINT32_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        try_sizes(describe_sizes(sizes[i]), NULL, sizes[i]);
    try_sizes("sends above max_qp_wr", NULL, (struct ibv_qp_cap){too_deep, 1, 1, 1, 0});
    try_sizes("receives above max_qp_wr", NULL, (struct ibv_qp_cap){1, too_deep, 1, 1, 0});
    try_sizes("with an SRQ", make_srq(pd, 4), (struct ibv_qp_cap){1, 8, 1, 2, 0});
    try_sizes("with an SRQ and oversized receives", make_srq(pd, 4), (struct ibv_qp_cap){1, 1 << 30, 1, 99, 0});
}

SCENARIO(kinds)
{
    set_up();
    static const int kinds[] = {0, 1, 2, 3, 4, 5, 7, IBV_QPT_RAW_PACKET, IBV_QPT_XRC_SEND, 11, IBV_QPT_DRIVER};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct ibv_qp_init_attr wanted = usual_qp(kinds[i], cq, cq);
        observe_success(text("type %d", kinds[i]), ibv_create_qp(pd, &wanted));
    }
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct ibv_qp_attr attributes;
        struct ibv_qp_init_attr wanted = usual_qp(types[i], cq, cq), created;
        wanted.srq = make_srq(ibv_alloc_pd(pd->context), 1);
        wanted.sq_sig_all = 7;
        struct ibv_qp *qp = ibv_create_qp(pd, &wanted);
        if (observe_success(text("%s with another domain's SRQ", qp_type_name(types[i])), qp)) {
            MUST(ibv_query_qp(qp, &attributes, 0, &created) == 0);
            observe(text("%s signals all", qp_type_name(types[i])), "%d", created.sq_sig_all);
        }
    }
}

SCENARIO(creation_flags)
{
    set_up();
    for (int bit = 0; bit < 13; bit++) {
        struct ibv_qp_init_attr_ex wanted = {
            .qp_type = IBV_QPT_UD, .send_cq = cq, .recv_cq = cq, .pd = pd, .create_flags = 1 << bit};
        wanted.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS;
        observe_success(text("bit %d", bit), ibv_create_qp_ex(pd->context, &wanted));
    }
}

/* Values that are sound for every attribute. */
static struct ibv_qp_attr sound_attributes(struct ibv_qp *qp, enum ibv_qp_state from, enum ibv_qp_state to)
{
    struct ibv_qp_attr attributes = usual_attributes(pd->context, qp->qp_num);
    attributes.qp_state = to;
    attributes.cur_qp_state = from;
    attributes.alt_ah_attr = attributes.ah_attr;
    attributes.alt_port_num = PORT;
    return attributes;
}

/* Tries one change. The QP is in its first state again afterwards. */
static int try_mask(struct ibv_qp *qp, enum ibv_qp_state from, enum ibv_qp_state to, int mask)
{
    struct ibv_qp_attr attributes = sound_attributes(qp, from, to);
    int error = ibv_modify_qp(qp, &attributes, mask);
    if (!error && (mask & IBV_QP_STATE)) {
        await_drained(qp);
        MUST(step_qp(qp, attributes, IBV_QPS_RESET) == 0);
        raise_qp(qp, attributes, from);
        await_drained(qp);
    }
    return error;
}

/* Names the bits that may be added to or left out of a mask, and those that draw another error than EINVAL. */
static void observe_variations(const char *subject, struct ibv_qp *qp, enum ibv_qp_state from, enum ibv_qp_state to,
                               int mask)
{
    char accepted[512] = "";
    for (int i = 0; i < MASK_BITS; i++) {
        int error = try_mask(qp, from, to, mask ^ mask_bits[i].bit);
        size_t used = strlen(accepted);
        if (error != EINVAL)
            snprintf(accepted + used, sizeof accepted - used, " %c%s%s", mask & mask_bits[i].bit ? '-' : '+',
                     mask_bits[i].name, error ? text("(%s)", error_name(error)) : "");
    }
    observe(subject, "%s%s", error_name(try_mask(qp, from, to, mask)), accepted);
}

SCENARIO(transitions)
{
    set_up();
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (size_t s = 0; s < COUNT_OF(states); s++) {
            enum ibv_qp_state from = states[s];
            struct ibv_qp *qp = make_qp_in(pd, types[t], cq, from);
            for (enum ibv_qp_state to = IBV_QPS_RESET; to <= IBV_QPS_UNKNOWN; to++) {
                char subject[64];
                snprintf(subject, sizeof subject, "%s from %s to %s", qp_type_name(types[t]), state_name(from),
                         state_name(to));
                observe_variations(subject, qp, from, to, to == from + 1 ? required_mask(types[t], to) : IBV_QP_STATE);
            }
        }
    }
}

SCENARIO(without_a_state)
{
    set_up();
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (size_t s = 0; s < COUNT_OF(states); s++) {
            char subject[64];
            snprintf(subject, sizeof subject, "%s in %s", qp_type_name(types[t]), state_name(states[s]));
            observe_variations(subject, make_qp_in(pd, types[t], cq, states[s]), states[s], states[s], 0);
        }
    }
}

/* A QP that is connected to itself must still work after each of them. No depth is raised; see sequences.c. */
SCENARIO(changes_in_rts)
{
    set_up();
    struct ibv_qp *qp = make_qp_in(pd, IBV_QPT_RC, cq, IBV_QPS_RTS);
    struct ibv_qp_attr attributes = {
        .sq_psn = 7, .rq_psn = 7, .timeout = 20, .path_mtu = IBV_MTU_512, .max_dest_rd_atomic = 2};
    static const int masks[] = {IBV_QP_TIMEOUT, IBV_QP_SQ_PSN | IBV_QP_RQ_PSN, IBV_QP_PATH_MTU,
                                IBV_QP_MAX_DEST_RD_ATOMIC};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        struct ibv_wc completion;
        int error = ibv_modify_qp(qp, &attributes, masks[i]);
        post_empty(qp, IBV_WR_RDMA_WRITE, 0, 0);
        MUST(await_completion(cq, &completion));
        observe(text("mask %#x", masks[i]), "%s, %s, %s", error_name(error), status_name(completion.status),
                describe_qp(qp));
    }
}

SCENARIO(queries)
{
    set_up();
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        const char *type = qp_type_name(types[t]);
        struct ibv_qp *qp = NULL;
        for (size_t s = 0; s < COUNT_OF(states); s++) {
            qp = make_qp_in(pd, types[t], cq, states[s]);
            observe(text("%s in %s", type, state_name(states[s])), "%s", describe_qp(qp));
        }
        MUST(step_qp(qp, (struct ibv_qp_attr){0}, IBV_QPS_RESET) == 0);
        observe(text("%s after a reset", type), "%s", describe_qp(qp));
    }
}

/* Takes a new QP to RTS with one unusual value, and shows where that fails or how the value reads back. */
#define TRY_VALUE(type, field, value)                                                                                  \
    do {                                                                                                               \
        struct ibv_qp *qp = make_qp(pd, type, cq);                                                                     \
        struct ibv_qp_attr attributes = usual_attributes(pd->context, qp->qp_num);                                     \
        attributes.field = value;                                                                                      \
        const char *refusal = refusal_on_the_way(qp, attributes);                                                      \
        observe(#field " " #value, "%s", refusal ? refusal : text("%#x", attributes_of(qp).field));                    \
    } while (0)

static const char *refusal_on_the_way(struct ibv_qp *qp, struct ibv_qp_attr attributes)
{
    for (enum ibv_qp_state next = IBV_QPS_INIT; next <= IBV_QPS_RTS; next++) {
        int error = step_qp(qp, attributes, next);
        if (error)
            return text("%s in %s", error_name(error), state_name(state_of(qp)));
    }
    return NULL;
}

SCENARIO(values)
{
    set_up();
    TRY_VALUE(IBV_QPT_RC, port_num, 0);
    TRY_VALUE(IBV_QPT_RC, port_num, 2);
    TRY_VALUE(IBV_QPT_RC, pkey_index, 1);
    TRY_VALUE(IBV_QPT_RC, qp_access_flags, 0);
    TRY_VALUE(IBV_QPT_RC, qp_access_flags, IBV_ACCESS_LOCAL_WRITE);
    TRY_VALUE(IBV_QPT_RC, qp_access_flags, IBV_ACCESS_MW_BIND);
    TRY_VALUE(IBV_QPT_RC, qp_access_flags, IBV_ACCESS_ZERO_BASED);
    TRY_VALUE(IBV_QPT_RC, qp_access_flags, IBV_ACCESS_ON_DEMAND);
    TRY_VALUE(IBV_QPT_RC, qp_access_flags, IBV_ACCESS_HUGETLB);
    TRY_VALUE(IBV_QPT_RC, qp_access_flags, IBV_ACCESS_RELAXED_ORDERING);
    TRY_VALUE(IBV_QPT_RC, qp_access_flags, 0x300);
    TRY_VALUE(IBV_QPT_RC, qp_access_flags, 0x400);
    TRY_VALUE(IBV_QPT_RC, path_mtu, 0);
    TRY_VALUE(IBV_QPT_RC, path_mtu, IBV_MTU_256);
    TRY_VALUE(IBV_QPT_RC, path_mtu, IBV_MTU_4096);
    TRY_VALUE(IBV_QPT_RC, path_mtu, 6);
    TRY_VALUE(IBV_QPT_RC, path_mtu, 1024);
    TRY_VALUE(IBV_QPT_RC, dest_qp_num, 0);
    TRY_VALUE(IBV_QPT_RC, dest_qp_num, 0xFFFFFF);
    TRY_VALUE(IBV_QPT_RC, dest_qp_num, 0xFF000011);
    TRY_VALUE(IBV_QPT_RC, rq_psn, 0xFFFFFFFF);
    TRY_VALUE(IBV_QPT_RC, sq_psn, 0x1000001);
    TRY_VALUE(IBV_QPT_RC, max_rd_atomic, 0);
    TRY_VALUE(IBV_QPT_RC, max_rd_atomic, 3);
    TRY_VALUE(IBV_QPT_RC, max_rd_atomic, 128);
    TRY_VALUE(IBV_QPT_RC, max_rd_atomic, 129);
    TRY_VALUE(IBV_QPT_RC, max_dest_rd_atomic, 0);
    TRY_VALUE(IBV_QPT_RC, max_dest_rd_atomic, 3);
    TRY_VALUE(IBV_QPT_RC, max_dest_rd_atomic, 128);
    TRY_VALUE(IBV_QPT_RC, max_dest_rd_atomic, 129);
    TRY_VALUE(IBV_QPT_RC, min_rnr_timer, 31);
    TRY_VALUE(IBV_QPT_RC, min_rnr_timer, 32);
    TRY_VALUE(IBV_QPT_RC, timeout, 0);
    TRY_VALUE(IBV_QPT_RC, timeout, 31);
    TRY_VALUE(IBV_QPT_RC, timeout, 32);
    TRY_VALUE(IBV_QPT_RC, retry_cnt, 8);
    TRY_VALUE(IBV_QPT_RC, rnr_retry, 255);
    TRY_VALUE(IBV_QPT_RC, ah_attr.is_global, 0);
    TRY_VALUE(IBV_QPT_RC, ah_attr.port_num, 0);
    TRY_VALUE(IBV_QPT_RC, ah_attr.sl, 5);
    TRY_VALUE(IBV_QPT_RC, ah_attr.dlid, 5);
    TRY_VALUE(IBV_QPT_RC, ah_attr.static_rate, 5);
    TRY_VALUE(IBV_QPT_RC, ah_attr.grh.hop_limit, 1);
    TRY_VALUE(IBV_QPT_RC, ah_attr.grh.flow_label, 0xFFFFFFFF);
    TRY_VALUE(IBV_QPT_RC, ah_attr.grh.traffic_class, 255);
    TRY_VALUE(IBV_QPT_UD, qkey, 0);
    TRY_VALUE(IBV_QPT_UD, qkey, 0x80010000);
}

SCENARIO(without_privileges)
{
    struct __user_cap_header_struct self = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2];
    MUST(syscall(SYS_capget, &self, sets) == 0);
    sets[0].effective &= ~(1u << CAP_NET_RAW);
    MUST(syscall(SYS_capset, &self, sets) == 0);
    set_up();
    TRY_VALUE(IBV_QPT_UD, qkey, 0x7FFFFFFF);
    TRY_VALUE(IBV_QPT_UD, qkey, 0x80010000);
    struct ibv_qp_init_attr wanted = usual_qp(IBV_QPT_RAW_PACKET, cq, cq);
    observe_success("a raw packet QP", ibv_create_qp(pd, &wanted));
}

SCENARIO(odd_masks)
{
    set_up();
    struct ibv_qp *qp = make_qp_in(pd, IBV_QPT_RC, cq, IBV_QPS_RTS);
    struct ibv_qp_attr attributes = sound_attributes(qp, IBV_QPS_RTS, IBV_QPS_RTS);
    for (int bit = 21; bit < 32; bit++)
        observe_error(text("bit %d", bit), ibv_modify_qp(qp, &attributes, IBV_QP_STATE | 1u << bit));
    attributes.path_mig_state = IBV_MIG_REARM;
    observe_error("rearming", ibv_modify_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_PATH_MIG_STATE));
    observe("after rearming", "%d", attributes_of(qp).path_mig_state);
    for (enum ibv_qp_state presumed = IBV_QPS_RESET; presumed <= IBV_QPS_UNKNOWN; presumed++) {
        attributes.cur_qp_state = presumed;
        observe_error(text("in RTS, presumed to be in %s", state_name(presumed)),
                      ibv_modify_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_CUR_STATE));
    }
    attributes.cur_qp_state = IBV_QPS_RTS;
    observe_error("in ERR, presumed to be in RTS", ibv_modify_qp(make_qp_in(pd, IBV_QPT_RC, cq, IBV_QPS_ERR),
                                                                 &attributes, IBV_QP_STATE | IBV_QP_CUR_STATE));
}

/* The SEND goes to no QP, and waits for its acknowledgement for ever. */
SCENARIO(while_draining)
{
    set_up();
    for (size_t s = 0; s < COUNT_OF(states); s++) {
        struct ibv_qp *qp = make_qp(pd, IBV_QPT_RC, cq);
        struct ibv_qp_attr attributes = usual_attributes(pd->context, 0xFFFFF0);
        attributes.timeout = 0;
        raise_qp(qp, attributes, IBV_QPS_RTS);
        post_empty(qp, IBV_WR_SEND, 0, 0);
        while (attributes_of(qp).sq_psn == FIRST_PSN)
            usleep(100);
        MUST(step_qp(qp, attributes, IBV_QPS_SQD) == 0 && attributes_of(qp).sq_draining);
        attributes.qp_state = states[s];
        observe_error(text("to %s", state_name(states[s])), ibv_modify_qp(qp, &attributes, IBV_QP_STATE));
    }
}
