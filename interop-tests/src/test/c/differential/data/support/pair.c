#include "pair.h"

#include <arpa/inet.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CQ_ENTRIES = 127, ADDEND = 5 };

const enum ibv_qp_type QP_TYPES[3] = {IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD};

const enum ibv_wr_opcode DATA_OPCODES[7] = {
    IBV_WR_SEND,      IBV_WR_SEND_WITH_IMM,      IBV_WR_RDMA_WRITE,           IBV_WR_RDMA_WRITE_WITH_IMM,
    IBV_WR_RDMA_READ, IBV_WR_ATOMIC_CMP_AND_SWP, IBV_WR_ATOMIC_FETCH_AND_ADD,
};

/* The lab has one CPU. There this lets the kernel finish all that it can before the scenario looks. */
static void give_way_to_the_device(void)
{
    if (sysconf(_SC_NPROCESSORS_ONLN) == 1)
        MUST(sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0}) == 0);
}

struct ibv_pd *shared_domain(void)
{
    static struct ibv_pd *pd;
    if (!pd) {
        give_way_to_the_device();
        pd = open_domain();
    }
    return pd;
}

/* All the ibv_wr_* calls that the stock provider has for a type. */
static uint64_t operations_of(enum ibv_qp_type type)
{
    uint64_t operations = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM;
    if (type != IBV_QPT_UD)
        operations |= IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | IBV_QP_EX_WITH_BIND_MW |
                      IBV_QP_EX_WITH_SEND_WITH_INV;
    if (type == IBV_QPT_RC)
        operations |= IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP |
                      IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD | IBV_QP_EX_WITH_LOCAL_INV | IBV_QP_EX_WITH_ATOMIC_WRITE;
    return operations;
}

static void fill(struct end *end)
{
    uint32_t noise = end->name[0];
    for (size_t i = 0; i < REGION_BYTES; i++) {
        noise = noise * 1103515245 + 12345;
        end->seen[i] = noise >> 16;
    }
    memcpy(end->region->addr, end->seen, REGION_BYTES);
}

static void open_end(struct end *end, struct ibv_pd *pd, struct pair_options options)
{
    end->send_cq = make_cq(pd->context, CQ_ENTRIES);
    MUST(end->recv_cq = ibv_create_cq(pd->context, CQ_ENTRIES, NULL, options.channel, 0));
    struct ibv_qp_init_attr_ex wanted = {
        .qp_type = options.type,
        .send_cq = end->send_cq,
        .recv_cq = end->recv_cq,
        .srq = options.srq,
        .cap = usual_qp(options.type, NULL, NULL).cap,
        .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
        .pd = pd,
        .send_ops_flags = operations_of(options.type),
    };
    MUST(end->qp = ibv_create_qp_ex(pd->context, &wanted));
    end->region = make_region(pd, REGION_BYTES, FULL_ACCESS | IBV_ACCESS_MW_BIND);
    fill(end);
    if (options.type == IBV_QPT_UD) {
        struct ibv_ah_attr path = path_to_self(pd->context, IPV4_GID);
        MUST(end->address = ibv_create_ah(pd, &path));
        end->grh = make_region(pd, GRH_BYTES, IBV_ACCESS_LOCAL_WRITE);
    }
}

static void introduce(struct end *end, struct end *peer)
{
    end->peer = peer;
    end->attributes = usual_attributes(end->qp->context, peer->qp->qp_num);
    end->attributes.timeout = 0;
    end->attributes.rnr_retry = 0;
}

struct pair *open_pair(struct pair_options options)
{
    struct pair *pair = calloc(1, sizeof *pair);
    MUST(pair);
    pair->pd = shared_domain();
    pair->context = pair->pd->context;
    pair->a.name = "a";
    pair->b.name = "b";
    open_end(&pair->a, pair->pd, (struct pair_options){.type = options.type});
    open_end(&pair->b, pair->pd, options);
    introduce(&pair->a, &pair->b);
    introduce(&pair->b, &pair->a);
    return pair;
}

void connect_pair(struct pair *pair)
{
    raise_qp(pair->a.qp, pair->a.attributes, IBV_QPS_RTS);
    raise_qp(pair->b.qp, pair->b.attributes, IBV_QPS_RTS);
}

struct pair *connected_pair(enum ibv_qp_type type)
{
    struct pair *pair = open_pair((struct pair_options){.type = type});
    connect_pair(pair);
    return pair;
}

static void free_region(struct ibv_mr *region)
{
    void *memory = region->addr;
    size_t length = region->length;
    MUST(ibv_dereg_mr(region) == 0 && munmap(memory, length) == 0);
}

static void close_end(struct end *end)
{
    MUST(ibv_destroy_qp(end->qp) == 0);
    MUST(ibv_destroy_cq(end->send_cq) == 0 && ibv_destroy_cq(end->recv_cq) == 0);
    free_region(end->region);
    if (end->address) {
        MUST(ibv_destroy_ah(end->address) == 0);
        free_region(end->grh);
    }
}

void close_pair(struct pair *pair)
{
    close_end(&pair->a);
    close_end(&pair->b);
    free(pair);
}

void move_to(struct end *end, enum ibv_qp_state state)
{
    struct ibv_qp_attr change = {.qp_state = state, .en_sqd_async_notify = 1};
    MUST(ibv_modify_qp(end->qp, &change, IBV_QP_STATE | (state == IBV_QPS_SQD ? IBV_QP_EN_SQD_ASYNC_NOTIFY : 0)) == 0);
    if (state == IBV_QPS_RESET) {
        end->last_send_completed = end->sends_posted;
        end->last_receive_completed = end->receives_posted;
    }
}

bool is_atomic(enum ibv_wr_opcode opcode)
{
    return opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
}

bool is_send(enum ibv_wr_opcode opcode)
{
    return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM || opcode == IBV_WR_SEND_WITH_INV;
}

bool takes_receive(enum ibv_wr_opcode opcode)
{
    return is_send(opcode) || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

bool offers(enum ibv_qp_type type, enum ibv_wr_opcode opcode)
{
    if (opcode == IBV_WR_RDMA_WRITE || opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
        return type != IBV_QPT_UD;
    return type == IBV_QPT_RC || opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM;
}

const char *posting_call_name(enum posting_call call)
{
    return call == POST_SEND ? "ibv_post_send" : "ibv_wr_*";
}

uint64_t address_in(const struct ibv_mr *region, size_t offset)
{
    return (uintptr_t)region->addr + offset;
}

struct ibv_sge sge_in(const struct ibv_mr *region, size_t offset, uint32_t length)
{
    return (struct ibv_sge){.addr = address_in(region, offset), .length = length, .lkey = region->lkey};
}

void aim(struct request *request, uint64_t address, uint32_t rkey)
{
    if (is_atomic(request->wr.opcode)) {
        request->wr.wr.atomic.remote_addr = address;
        request->wr.wr.atomic.rkey = rkey;
    } else {
        request->wr.wr.rdma.remote_addr = address;
        request->wr.wr.rdma.rkey = rkey;
    }
}

struct request request_for(const struct end *from, enum ibv_wr_opcode opcode, uint32_t length)
{
    const struct ibv_mr *target = from->peer->region;
    struct request request = {
        .wr = {.opcode = opcode, .num_sge = 1, .send_flags = IBV_SEND_SIGNALED},
        .sges = {sge_in(from->region, LOCAL_AT, is_atomic(opcode) ? sizeof(uint64_t) : length)},
    };
    if (opcode == IBV_WR_SEND_WITH_IMM || opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
        request.wr.imm_data = htonl(IMMEDIATE);
    if (from->address) {
        request.wr.wr.ud.ah = from->address;
        request.wr.wr.ud.remote_qpn = from->peer->qp->qp_num;
        request.wr.wr.ud.remote_qkey = QKEY;
        return request;
    }
    aim(&request, address_in(target, REMOTE_AT), target->rkey);
    if (is_atomic(opcode)) {
        const uint64_t *word = (const uint64_t *)address_in(target, REMOTE_AT);
        request.wr.wr.atomic.compare_add = opcode == IBV_WR_ATOMIC_CMP_AND_SWP ? *word : ADDEND;
        request.wr.wr.atomic.swap = ~*word;
    }
    return request;
}

static void build_operation(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
    switch (wr->opcode) {
    case IBV_WR_SEND:
        ibv_wr_send(qp);
        break;
    case IBV_WR_SEND_WITH_IMM:
        ibv_wr_send_imm(qp, wr->imm_data);
        break;
    case IBV_WR_SEND_WITH_INV:
        ibv_wr_send_inv(qp, wr->invalidate_rkey);
        break;
    case IBV_WR_RDMA_WRITE:
        ibv_wr_rdma_write(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
        break;
    case IBV_WR_RDMA_WRITE_WITH_IMM:
        ibv_wr_rdma_write_imm(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr, wr->imm_data);
        break;
    case IBV_WR_RDMA_READ:
        ibv_wr_rdma_read(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
        break;
    case IBV_WR_ATOMIC_CMP_AND_SWP:
        ibv_wr_atomic_cmp_swp(qp, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr, wr->wr.atomic.compare_add,
                              wr->wr.atomic.swap);
        break;
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
        ibv_wr_atomic_fetch_add(qp, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr, wr->wr.atomic.compare_add);
        break;
    case IBV_WR_ATOMIC_WRITE:
        ibv_wr_atomic_write(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr, (const void *)wr->sg_list[0].addr);
        break;
    case IBV_WR_BIND_MW:
        ibv_wr_bind_mw(qp, wr->bind_mw.mw, wr->bind_mw.rkey, &wr->bind_mw.bind_info);
        break;
    case IBV_WR_LOCAL_INV:
        ibv_wr_local_inv(qp, wr->invalidate_rkey);
        break;
    default:
        MUST(!"an opcode that has an ibv_wr_* call");
    }
}

static void build(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
    qp->wr_id = wr->wr_id;
    qp->wr_flags = wr->send_flags;
    build_operation(qp, wr);
    if (qp->qp_base.qp_type == IBV_QPT_UD)
        ibv_wr_set_ud_addr(qp, wr->wr.ud.ah, wr->wr.ud.remote_qpn, wr->wr.ud.remote_qkey);
    if (wr->num_sge == 0 || wr->opcode == IBV_WR_ATOMIC_WRITE)
        return;
    if (wr->num_sge > 1)
        ibv_wr_set_sge_list(qp, wr->num_sge, wr->sg_list);
    else if (wr->send_flags & IBV_SEND_INLINE)
        ibv_wr_set_inline_data(qp, (void *)wr->sg_list[0].addr, wr->sg_list[0].length);
    else
        ibv_wr_set_sge(qp, wr->sg_list[0].lkey, wr->sg_list[0].addr, wr->sg_list[0].length);
}

int post_list(struct end *from, struct request *requests, int count, enum posting_call call)
{
    for (int i = 0; i < count; i++) {
        requests[i].wr.wr_id = ++from->sends_posted;
        requests[i].wr.sg_list = requests[i].sges;
        requests[i].wr.next = i + 1 < count ? &requests[i + 1].wr : NULL;
    }
    enum ibv_qp_state peer = state_of(from->peer->qp);
    from->is_answered = peer >= IBV_QPS_RTR && peer != IBV_QPS_ERR;
    struct ibv_send_wr *refused = NULL;
    int error;
    if (call == POST_SEND) {
        error = ibv_post_send(from->qp, &requests[0].wr, &refused);
    } else {
        struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(from->qp);
        ibv_wr_start(qp);
        for (int i = 0; i < count; i++)
            build(qp, &requests[i].wr);
        error = ibv_wr_complete(qp);
    }
    if (error && !refused)
        return error;
    for (const struct ibv_send_wr *wr = &requests[0].wr; wr != refused; wr = wr->next) {
        if (wr->send_flags & IBV_SEND_SIGNALED)
            from->last_signaled = wr->wr_id;
    }
    return error;
}

int post(struct end *from, struct request request)
{
    return post_list(from, &request, 1, POST_SEND);
}

int post_receive_into(struct end *end, const struct ibv_sge *sges, int count)
{
    struct ibv_sge list[MOST_SGES + 2];
    struct ibv_recv_wr wr = {.wr_id = end->receives_posted + 1, .sg_list = list};
    if (end->grh)
        list[wr.num_sge++] = sge_in(end->grh, 0, GRH_BYTES);
    for (int i = 0; i < count; i++)
        list[wr.num_sge++] = sges[i];
    struct ibv_recv_wr *refused;
    int error = end->qp->srq ? ibv_post_srq_recv(end->qp->srq, &wr, &refused) : ibv_post_recv(end->qp, &wr, &refused);
    if (!error)
        end->receives_posted++;
    return error;
}

int post_receive(struct end *end, uint32_t length)
{
    struct ibv_sge sge = sge_in(end->region, RECEIVE_AT, length);
    return post_receive_into(end, &sge, 1);
}
