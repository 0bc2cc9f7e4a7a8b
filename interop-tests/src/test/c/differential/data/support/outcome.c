/* Waits until a pair is at rest, and puts what it has done into words. */
#include <arpa/inet.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "pair.h"

enum { LIST_BYTES = 900, PAUSE_MICROS = 50, ROUND_TRIPS = 3 };

/* Items with commas between them. */
struct list {
    char text[LIST_BYTES];
};

struct findings {
    struct list sent, received, grh_flags;
    bool any_failed;
};

__attribute__((format(printf, 2, 3))) static void add(struct list *list, const char *format, ...)
{
    char item[LIST_BYTES];
    va_list rest;
    va_start(rest, format);
    vsnprintf(item, sizeof item, format, rest);
    va_end(rest);
    size_t used = strlen(list->text);
    MUST(snprintf(list->text + used, LIST_BYTES - used, "%s%s", used ? ", " : "", item) < (int)(LIST_BYTES - used));
}

static const char *words(const struct list *list)
{
    return list->text[0] ? list->text : "none";
}

/* The device takes its QPs in turn, so whatever was ready has run once another QP has made a few round trips. */
void let_device_work(void)
{
    static struct ibv_qp *witness;
    if (!witness) {
        struct ibv_pd *pd = shared_domain();
        witness = make_qp(pd, IBV_QPT_RC, make_cq(pd->context, 32));
        raise_qp(witness, usual_attributes(pd->context, witness->qp_num), IBV_QPS_RTS);
    }
    for (int i = 0; i < ROUND_TRIPS; i++) {
        struct ibv_send_wr nothing = {.opcode = IBV_WR_RDMA_READ, .send_flags = IBV_SEND_SIGNALED};
        struct ibv_send_wr *refused;
        struct ibv_wc completion;
        MUST(ibv_post_send(witness, &nothing, &refused) == 0);
        MUST(await_completion(witness->send_cq, &completion) && completion.status == IBV_WC_SUCCESS);
    }
}

/* Of a failure, only the wr_id, the status and the QP number are defined. */
static const char *describe(const struct end *end, const struct ibv_wc *wc)
{
    const char *start = text("%s#%lu%s", end->name, wc->wr_id, wc->qp_num == end->qp->qp_num ? "" : " of another QP");
    if (wc->status != IBV_WC_SUCCESS)
        return text("%s %s", start, status_name(wc->status));
    const char *more = "";
    if (wc->wc_flags & IBV_WC_WITH_IMM)
        more = wc->opcode & IBV_WC_RECV ? text(" immediate %#x", ntohl(wc->imm_data)) : " with immediate";
    if (wc->wc_flags & IBV_WC_WITH_INV)
        more = text("%s invalidated tag %#x", more, wc->invalidated_rkey & 0xFF);
    if (end->grh && wc->opcode & IBV_WC_RECV)
        more = text("%s from %s", more, wc->src_qp == end->peer->qp->qp_num ? "the peer" : "another QP");
    unsigned others = wc->wc_flags & ~(IBV_WC_WITH_IMM | IBV_WC_WITH_INV | (wc->opcode & IBV_WC_RECV ? IBV_WC_GRH : 0));
    return text("%s %s %u B%s%s", start, completion_opcode_name(wc->opcode), wc->byte_len, more,
                others ? " and other flags" : "");
}

static void take_completions(struct end *end, struct findings *found)
{
    struct ibv_wc wc;
    while (ibv_poll_cq(end->send_cq, 1, &wc) == 1) {
        add(&found->sent, "%s", describe(end, &wc));
        found->any_failed |= wc.status != IBV_WC_SUCCESS;
        end->last_send_completed = wc.wr_id;
    }
    while (ibv_poll_cq(end->recv_cq, 1, &wc) == 1) {
        add(&found->received, "%s", describe(end, &wc));
        found->any_failed |= wc.status != IBV_WC_SUCCESS;
        end->last_receive_completed = wc.wr_id;
        const char *flag = wc.wc_flags & IBV_WC_GRH ? "set" : "clear";
        if (wc.status == IBV_WC_SUCCESS && !strstr(found->grh_flags.text, flag))
            add(&found->grh_flags, "%s", flag);
    }
}

static bool owes_completions(const struct end *end)
{
    bool owes_sends = end->last_send_completed < end->last_signaled;
    bool owes_receives = !end->qp->srq && end->last_receive_completed < end->receives_posted;
    if (!owes_sends && !owes_receives)
        return false;
    enum ibv_qp_state state = state_of(end->qp);
    if (state == IBV_QPS_ERR)
        return true;
    if (!owes_sends || end->held || state == IBV_QPS_SQD)
        return false;
    return end->qp->qp_type != IBV_QPT_RC || end->is_answered || end->attributes.timeout != 0;
}

/* Returns false if a completion that is due does not come. */
static bool settle(struct pair *pair, struct findings of[2])
{
    long deadline = now_millis() + setting("patience", PATIENCE_MILLIS);
    for (int calm_rounds = 0; calm_rounds < 2;) {
        if (calm_rounds > 0)
            let_device_work();
        else
            usleep(PAUSE_MICROS);
        take_completions(&pair->a, &of[0]);
        take_completions(&pair->b, &of[1]);
        calm_rounds = owes_completions(&pair->a) || owes_completions(&pair->b) ? 0 : calm_rounds + 1;
        if (calm_rounds == 0 && now_millis() > deadline)
            return false;
    }
    return true;
}

static const char *subject_of(const struct pair *pair, const struct ibv_async_event *event)
{
    if (event->event_type == IBV_EVENT_CQ_ERR)
        return "a CQ";
    if (event->event_type == IBV_EVENT_SRQ_LIMIT_REACHED || event->event_type == IBV_EVENT_SRQ_ERR)
        return "the SRQ";
    return event->element.qp == pair->a.qp ? "a" : event->element.qp == pair->b.qp ? "b" : "another QP";
}

const char *take_events(const struct pair *pair)
{
    struct list events = {""};
    struct pollfd waiting = {.fd = pair->context->async_fd, .events = POLLIN};
    struct ibv_async_event event;
    while (poll(&waiting, 1, 0) == 1 && await_async_event(pair->context, &event))
        add(&events, "%s on %s", async_event_name(event.event_type), subject_of(pair, &event));
    return text("%s", words(&events));
}

/* The span of the bytes that have changed, and their FNV-1a hash. */
static void add_changes(struct list *changes, struct end *end)
{
    const unsigned char *now = end->region->addr;
    if (memcmp(now, end->seen, REGION_BYTES) == 0)
        return;
    size_t start = 0;
    size_t stop = REGION_BYTES;
    while (now[start] == end->seen[start])
        start++;
    while (now[stop - 1] == end->seen[stop - 1])
        stop--;
    uint32_t hash = 2166136261;
    for (size_t i = start; i < stop; i++)
        hash = (hash ^ now[i]) * 16777619;
    add(changes, "%s %zu..%zu %08x", end->name, start, stop, hash);
    memcpy(end->seen, now, REGION_BYTES);
}

static struct list joined(const struct list *first, const struct list *second)
{
    struct list both = *first;
    if (second->text[0])
        add(&both, "%s", second->text);
    return both;
}

bool observe_outcome(struct pair *pair, const char *subject)
{
    char name[LIST_BYTES];
    snprintf(name, sizeof name, "%s", subject);
    struct findings of[2] = {0};
    if (!settle(pair, of))
        observe(text("%s: end", name), "a completion is missing");

    struct list sent = joined(&of[0].sent, &of[1].sent);
    struct list received = joined(&of[0].received, &of[1].received);
    struct list grh_flags = joined(&of[0].grh_flags, &of[1].grh_flags);
    struct list changes = {""};
    add_changes(&changes, &pair->a);
    add_changes(&changes, &pair->b);
    observe(text("%s: sent", name), "%s", words(&sent));
    observe(text("%s: received", name), "%s", words(&received));
    if (grh_flags.text[0])
        observe(text("%s: GRH flag", name), "%s", grh_flags.text);
    observe(text("%s: states", name), "%s %s", state_name(state_of(pair->a.qp)), state_name(state_of(pair->b.qp)));
    const char *events = take_events(pair);
    observe(text("%s: events", name), "%s", events);
    observe(text("%s: memory", name), "%s", words(&changes));
    return !of[0].any_failed && !of[1].any_failed;
}
