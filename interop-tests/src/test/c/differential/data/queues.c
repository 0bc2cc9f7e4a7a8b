/* The queues themselves: order, signaling, room, draining, flushing and notification. */
#include <poll.h>
#include <unistd.h>

#include "support/pair.h"

enum { SMALL = 40, THREE_PACKETS = 2 * MTU + 100, FLUSH_MILLIS = 3000 };

static struct request unsignaled(struct request request)
{
    request.wr.send_flags &= ~IBV_SEND_SIGNALED;
    return request;
}

static uint32_t send_depth(const struct end *end)
{
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr created;
    MUST(ibv_query_qp(end->qp, &attributes, IBV_QP_CAP, &created) == 0);
    return created.cap.max_send_wr;
}

SCENARIO(only_signaled_requests_complete)
{
    for (size_t t = 0; t < COUNT_OF(QP_TYPES); t++) {
        for (enum posting_call call = POST_SEND; call <= WR_CALLS; call++) {
            struct pair *pair = connected_pair(QP_TYPES[t]);
            struct request list[4];
            for (size_t i = 0; i < COUNT_OF(list); i++) {
                MUST(post_receive(&pair->b, SMALL) == 0);
                list[i] = request_for(&pair->a, IBV_WR_SEND, SMALL - i);
                list[i] = i % 2 ? list[i] : unsignaled(list[i]);
            }
            MUST(post_list(&pair->a, list, COUNT_OF(list), call) == 0);
            observe_outcome(pair, text("%s by %s", qp_type_name(QP_TYPES[t]), posting_call_name(call)));
            close_pair(pair);
        }
    }
}

SCENARIO(a_list_with_a_refused_request)
{
    for (enum posting_call call = POST_SEND; call <= WR_CALLS; call++) {
        struct pair *pair = connected_pair(IBV_QPT_RC);
        struct request list[3];
        for (size_t i = 0; i < COUNT_OF(list); i++)
            list[i] = request_for(&pair->a, IBV_WR_RDMA_WRITE, SMALL * (i + 1));
        list[1].wr.num_sge = MOST_SGES + 1;
        observe_error(text("%s: post", posting_call_name(call)), post_list(&pair->a, list, COUNT_OF(list), call));
        observe_outcome(pair, posting_call_name(call));
        close_pair(pair);
    }
}

/* The peer is not ready and there is no ACK timer, so nothing leaves the queue. */
SCENARIO(full_send_queue)
{
    struct pair *pair = open_pair((struct pair_options){.type = IBV_QPT_RC});
    raise_qp(pair->a.qp, pair->a.attributes, IBV_QPS_RTS);
    uint32_t depth = send_depth(&pair->a);
    for (uint32_t i = 0; i < depth; i++)
        MUST(post(&pair->a, request_for(&pair->a, IBV_WR_RDMA_WRITE, SMALL)) == 0);
    observe_error("one more than max_send_wr", post(&pair->a, request_for(&pair->a, IBV_WR_RDMA_WRITE, SMALL)));
    move_to(&pair->a, IBV_QPS_ERR);
    struct ibv_wc completion;
    uint32_t flushed = 0;
    while (flushed < depth && await_completion(pair->a.send_cq, &completion) && completion.wr_id == flushed + 1)
        flushed++;
    observe("flushed in order", "%s", flushed == depth ? "all" : "not all");
}

SCENARIO(flush)
{
    for (size_t t = 0; t < COUNT_OF(QP_TYPES); t++) {
        const char *type = qp_type_name(QP_TYPES[t]);
        struct pair *pair = connected_pair(QP_TYPES[t]);
        move_to(&pair->a, IBV_QPS_SQD);
        observe_outcome(pair, text("%s enters SQD", type));
        MUST(post_receive(&pair->a, SMALL) == 0 && post_receive(&pair->a, SMALL) == 0);
        MUST(post(&pair->a, unsignaled(request_for(&pair->a, IBV_WR_SEND, SMALL))) == 0);
        MUST(post(&pair->a, request_for(&pair->a, IBV_WR_SEND, SMALL)) == 0);
        move_to(&pair->a, IBV_QPS_ERR);
        observe_outcome(pair, text("%s enters ERR", type));
        observe_error(text("%s: post a send in ERR", type), post(&pair->a, request_for(&pair->a, IBV_WR_SEND, 0)));
        observe_outcome(pair, text("%s send in ERR", type));
        close_pair(pair);
    }
}

/* The stock provider rings no doorbell for a receive. */
SCENARIO(receive_in_err)
{
    struct pair *pair = connected_pair(IBV_QPT_RC);
    move_to(&pair->a, IBV_QPS_ERR);
    let_device_work();
    observe_error("post", post_receive(&pair->a, SMALL));
    struct ibv_wc completion;
    int found = 0;
    for (long deadline = now_millis() + FLUSH_MILLIS; !found && now_millis() < deadline; usleep(1000))
        found = ibv_poll_cq(pair->a.recv_cq, 1, &completion);
    observe("completion", "%s", found ? status_name(completion.status) : "none");
}

SCENARIO(failure_flushes_the_rest)
{
    struct pair *pair = connected_pair(IBV_QPT_RC);
    struct request list[] = {
        request_for(&pair->a, IBV_WR_RDMA_WRITE, THREE_PACKETS),
        unsignaled(request_for(&pair->a, IBV_WR_RDMA_WRITE, SMALL)),
        unsignaled(request_for(&pair->a, IBV_WR_SEND, SMALL)),
        request_for(&pair->a, IBV_WR_RDMA_READ, SMALL),
    };
    list[1].wr.wr.rdma.rkey ^= 1;
    MUST(post_receive(&pair->a, SMALL) == 0 && post_receive(&pair->b, SMALL) == 0);
    MUST(post_list(&pair->a, list, COUNT_OF(list), POST_SEND) == 0);
    observe_outcome(pair, "the second of four");
}

SCENARIO(reset_discards)
{
    struct pair *pair = open_pair((struct pair_options){.type = IBV_QPT_RC});
    raise_qp(pair->a.qp, pair->a.attributes, IBV_QPS_RTS);
    MUST(post_receive(&pair->a, SMALL) == 0 && post(&pair->a, request_for(&pair->a, IBV_WR_RDMA_WRITE, SMALL)) == 0);
    let_device_work();
    move_to(&pair->a, IBV_QPS_RESET);
    observe_outcome(pair, "RESET");
    connect_pair(pair);
    MUST(post_receive(&pair->a, 2 * SMALL) == 0 && post(&pair->b, request_for(&pair->b, IBV_WR_SEND, SMALL)) == 0);
    MUST(post(&pair->a, request_for(&pair->a, IBV_WR_RDMA_WRITE, SMALL / 2)) == 0);
    observe_outcome(pair, "the next connection");
}

SCENARIO(held_in_sqd)
{
    for (size_t t = 0; t < COUNT_OF(QP_TYPES); t++) {
        const char *type = qp_type_name(QP_TYPES[t]);
        struct pair *pair = connected_pair(QP_TYPES[t]);
        MUST(post_receive(&pair->b, SMALL) == 0 && post_receive(&pair->b, SMALL) == 0);
        move_to(&pair->a, IBV_QPS_SQD);
        observe_outcome(pair, text("%s enters SQD", type));
        MUST(post(&pair->a, request_for(&pair->a, IBV_WR_SEND, SMALL)) == 0);
        observe_outcome(pair, text("%s in SQD", type));
        move_to(&pair->a, IBV_QPS_RTS);
        MUST(post(&pair->a, request_for(&pair->a, IBV_WR_SEND, SMALL / 2)) == 0);
        observe_outcome(pair, text("%s back in RTS", type));
        close_pair(pair);
    }
}

/* Without the fence, the WRITE could carry what the buffer held before the READ. */
SCENARIO(fence)
{
    struct pair *pair = connected_pair(IBV_QPT_RC);
    struct request list[] = {request_for(&pair->a, IBV_WR_RDMA_READ, THREE_PACKETS),
                             request_for(&pair->a, IBV_WR_RDMA_WRITE, THREE_PACKETS)};
    list[1].wr.send_flags |= IBV_SEND_FENCE;
    aim(&list[1], address_in(pair->b.region, RECEIVE_AT), pair->b.region->rkey);
    MUST(post_list(&pair->a, list, COUNT_OF(list), POST_SEND) == 0);
    observe_outcome(pair, "a WRITE of what a READ brings");
}

SCENARIO(more_atomics_than_depth)
{
    struct pair *pair = connected_pair(IBV_QPT_RC);
    struct request list[12];
    for (size_t i = 0; i < COUNT_OF(list); i++) {
        list[i] = request_for(&pair->a, IBV_WR_ATOMIC_FETCH_AND_ADD, 0);
        list[i].sges[0].addr += i * sizeof(uint64_t);
    }
    MUST(post_list(&pair->a, list, COUNT_OF(list), POST_SEND) == 0);
    observe_outcome(pair, "twelve through four slots");
}

SCENARIO(receiver_not_ready)
{
    static const enum ibv_wr_opcode opcodes[] = {IBV_WR_SEND, IBV_WR_RDMA_WRITE_WITH_IMM};
    for (size_t i = 0; i < 2 * COUNT_OF(opcodes); i++) {
        bool patient = i % 2;
        struct pair *pair = open_pair((struct pair_options){.type = IBV_QPT_RC});
        pair->a.attributes.rnr_retry = patient ? 7 : 2;
        connect_pair(pair);
        MUST(post(&pair->a, request_for(&pair->a, opcodes[i / 2], SMALL)) == 0);
        let_device_work();
        MUST(!patient || post_receive(&pair->b, SMALL) == 0);
        observe_outcome(pair, text("%s, %s", request_opcode_name(opcodes[i / 2]), patient ? "late" : "never"));
        close_pair(pair);
    }
}

static int take_notifications(struct ibv_comp_channel *channel)
{
    int count = 0;
    for (struct pollfd waiting = {.fd = channel->fd, .events = POLLIN}; poll(&waiting, 1, 0) == 1; count++) {
        struct ibv_cq *cq;
        void *context;
        MUST(ibv_get_cq_event(channel, &cq, &context) == 0);
        ibv_ack_cq_events(cq, 1);
    }
    return count;
}

SCENARIO(notification)
{
    static const struct {
        const char *name;
        bool arms, solicited_only;
        int flags;
        uint32_t length;
    } steps[] = {
        {"not armed", false, false, IBV_SEND_SOLICITED, SMALL},
        {"armed", true, false, 0, SMALL},
        {"not armed again", false, false, 0, SMALL},
        {"armed for solicited, plain", true, true, 0, SMALL},
        {"still armed, solicited", false, true, IBV_SEND_SOLICITED, SMALL},
        {"armed for solicited, failure", true, true, 0, SMALL + 1},
    };
    struct ibv_comp_channel *channel = ibv_create_comp_channel(shared_domain()->context);
    MUST(channel);
    struct pair *pair = open_pair((struct pair_options){.type = IBV_QPT_RC, .channel = channel});
    connect_pair(pair);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        MUST(!steps[i].arms || ibv_req_notify_cq(pair->b.recv_cq, steps[i].solicited_only) == 0);
        struct request request = request_for(&pair->a, IBV_WR_SEND, steps[i].length);
        request.wr.send_flags |= steps[i].flags;
        MUST(post_receive(&pair->b, SMALL) == 0 && post(&pair->a, request) == 0);
        observe_outcome(pair, steps[i].name);
        observe(text("%s: notifications", steps[i].name), "%d", take_notifications(channel));
    }
}

SCENARIO(completion_queue_overrun)
{
    struct pair *pair = connected_pair(IBV_QPT_RC);
    for (int i = 0; i <= pair->a.send_cq->cqe; i++) {
        while (post(&pair->a, request_for(&pair->a, IBV_WR_RDMA_WRITE, 0)) != 0)
            let_device_work();
    }
    struct pollfd waiting = {.fd = pair->context->async_fd, .events = POLLIN};
    MUST(poll(&waiting, 1, PATIENCE_MILLIS) == 1);
    let_device_work();
    observe("events", "%s", take_events(pair));
    observe("state", "%s", state_name(state_of(pair->a.qp)));
    int polled = 0;
    for (struct ibv_wc completion; ibv_poll_cq(pair->a.send_cq, 1, &completion) == 1;)
        polled++;
    observe("completions beyond its size", "%d", polled - pair->a.send_cq->cqe);
}
