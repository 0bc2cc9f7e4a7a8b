/*
 * XRC, which the stock provider lacks. The provider still makes each object and its rings; a note tells the daemon
 * what it is for.
 */
#if __has_include(<infiniband/verbs.h>)

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "link.h"
#include "provider.h"
#include "xrc.h"

enum { UVERBS_OPEN_XRCD = 37, UVERBS_CLOSE_XRCD = 38 };

/* SendSlot.java looks for the remote SRQ's number above the flags. */
enum { SRQ_NUMBER_SHIFT = 8 };

struct domain {
    struct ibv_xrcd xrcd;
    uint32_t handle;
};

static uint32_t handle_of(struct ibv_xrcd *xrcd)
{
    return xrcd ? ((struct domain *)xrcd)->handle : 0;
}

static struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *init)
{
    if (init->comp_mask != (IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS)) {
        errno = EINVAL;
        return NULL;
    }
    struct domain *domain = calloc(1, sizeof *domain);
    if (!domain)
        return NULL;
    struct {
        uint32_t command;
        uint16_t in_words, out_words;
        uint64_t response;
        int32_t file, flags;
    } command = {UVERBS_OPEN_XRCD, sizeof command / 4, 1, (uintptr_t)&domain->handle, init->fd, init->oflags};
    if (link_call(WRITE, context->cmd_fd, &command, sizeof command) < 0) {
        free(domain);
        return NULL;
    }
    domain->xrcd.context = context;
    return &domain->xrcd;
}

static int close_xrcd(struct ibv_xrcd *xrcd)
{
    struct {
        uint32_t command;
        uint16_t in_words, out_words;
        uint32_t handle;
    } command = {UVERBS_CLOSE_XRCD, sizeof command / 4, 0, handle_of(xrcd)};
    if (link_call(WRITE, xrcd->context->cmd_fd, &command, sizeof command) < 0)
        return errno;
    free(xrcd);
    return 0;
}

static struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *init)
{
    bool xrc = (init->comp_mask & IBV_SRQ_INIT_ATTR_TYPE) && init->srq_type == IBV_SRQT_XRC;
    if (!xrc && stock.create_srq_ex)
        return stock.create_srq_ex(context, init);
    uint32_t needed = IBV_SRQ_INIT_ATTR_PD | IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ;
    if (!xrc || (init->comp_mask & needed) != needed) {
        errno = xrc ? EINVAL : EOPNOTSUPP;
        return NULL;
    }
    struct ibv_srq_init_attr plain;
    memset(&plain, 0, sizeof plain); /* libibverbs takes the padding for a comp_mask */
    plain.srq_context = init->srq_context;
    plain.attr = init->attr;
    xrc_note = (struct xrc_note){XRC_SRQ, handle_of(init->xrcd), init->cq->handle};
    struct ibv_srq *srq = LIBRARY(ibv_create_srq)(init->pd, &plain);
    xrc_note.kind = XRC_NONE;
    init->attr = plain.attr;
    return srq;
}

static int get_srq_num(struct ibv_srq *srq, uint32_t *number)
{
    int result = link_call(GET_SRQ_NUMBER, srq->context->cmd_fd, &srq->handle, sizeof srq->handle);
    if (result < 0)
        return errno;
    *number = result;
    return 0;
}

/* The provider reads only the handles of a QP's domain and queues, and for a target the daemon ignores those. */
static struct ibv_qp *make_target(struct ibv_context *context, void *qp_context, struct xrc_note note)
{
    struct ibv_pd pd = {.context = context};
    struct ibv_cq cq = {.context = context};
    struct ibv_qp_init_attr init = {.qp_context = qp_context, .send_cq = &cq, .recv_cq = &cq, .qp_type = IBV_QPT_RC};
    xrc_note = note;
    struct ibv_qp *qp = LIBRARY(ibv_create_qp)(&pd, &init);
    xrc_note.kind = XRC_NONE;
    if (qp) {
        qp->pd = NULL;
        qp->send_cq = qp->recv_cq = NULL;
        qp->qp_type = IBV_QPT_XRC_RECV;
    }
    return qp;
}

static struct ibv_qp *open_qp(struct ibv_context *context, struct ibv_qp_open_attr *open)
{
    uint32_t needed = IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE;
    if ((open->comp_mask & needed) != needed || open->qp_type != IBV_QPT_XRC_RECV) {
        errno = EINVAL;
        return NULL;
    }
    return make_target(context, open->comp_mask & IBV_QP_OPEN_ATTR_CONTEXT ? open->qp_context : NULL,
                       (struct xrc_note){XRC_EXISTING_TARGET, handle_of(open->xrcd), open->qp_num});
}

static void set_remote_srq(struct ibv_qp_ex *qp, uint32_t number)
{
    uint32_t body[] = {qp->qp_base.handle, number};
    link_call(SET_REMOTE_SRQ, qp->qp_base.context->cmd_fd, body, sizeof body);
}

/* The provider offers the ibv_wr_* calls only on the types that it knows, so it is asked for RC. */
static struct ibv_qp *make_initiator(struct ibv_context *context, struct ibv_qp_init_attr_ex *init)
{
    struct ibv_qp_init_attr_ex plain = *init;
    plain.comp_mask &= ~IBV_QP_INIT_ATTR_XRCD;
    plain.qp_type = IBV_QPT_RC;
    plain.recv_cq = plain.send_cq;
    plain.srq = NULL;
    xrc_note.kind = XRC_INITIATOR;
    struct ibv_qp *qp = stock.create_qp_ex(context, &plain);
    xrc_note.kind = XRC_NONE;
    if (qp) {
        init->cap = plain.cap;
        qp->recv_cq = NULL;
        qp->qp_type = IBV_QPT_XRC_SEND;
        if (init->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)
            ((struct ibv_qp_ex *)qp)->wr_set_xrc_srqn = set_remote_srq;
    }
    return qp;
}

struct ibv_qp *xrc_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *init)
{
    if (init->qp_type == IBV_QPT_XRC_RECV) {
        uint32_t domain = init->comp_mask & IBV_QP_INIT_ATTR_XRCD ? handle_of(init->xrcd) : 0;
        struct ibv_qp *qp = make_target(context, init->qp_context, (struct xrc_note){XRC_NEW_TARGET, domain, 0});
        if (qp && (init->comp_mask & IBV_QP_INIT_ATTR_PD))
            qp->pd = init->pd; /* librdmacm takes it back from there, for the id's SRQ */
        return qp;
    }
    return init->qp_type == IBV_QPT_XRC_SEND ? make_initiator(context, init) : stock.create_qp_ex(context, init);
}

int xrc_post_send(struct ibv_qp *qp, struct ibv_send_wr *requests, struct ibv_send_wr **refused)
{
    if (qp->qp_type != IBV_QPT_XRC_SEND)
        return stock.context.ops.post_send(qp, requests, refused);
    for (struct ibv_send_wr *request = requests; request; request = request->next) {
        struct ibv_send_wr single = *request;
        single.next = NULL;
        single.send_flags = (uint8_t)single.send_flags | request->qp_type.xrc.remote_srqn << SRQ_NUMBER_SHIFT;
        int error = stock.context.ops.post_send(qp, &single, refused);
        if (error) {
            *refused = *refused ? request : NULL;
            return error;
        }
    }
    return 0;
}

void install_xrc(struct verbs_context *table)
{
    REPLACE(table, create_srq_ex, create_srq_ex);
    table->open_xrcd = open_xrcd;
    table->close_xrcd = close_xrcd;
    table->get_srq_num = get_srq_num;
    table->open_qp = open_qp;
}

#endif
