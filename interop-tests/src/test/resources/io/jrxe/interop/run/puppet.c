/*
 * A program for jrxe ctl to act on. It connects two QPs of its own, obeys the words on its standard input, and prints
 * each asynchronous and CM event by the library's name for it.
 */
#include <arpa/inet.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>

#include "endpoint.h"

enum { BYTES = 4096, NEVER_RESEND = 0, CM_PORT = 7000 };

#define NAMED(name) [IBV_EVENT_##name] = #name

static const char *const event_names[] = {
    NAMED(CQ_ERR),
    NAMED(QP_FATAL),
    NAMED(QP_REQ_ERR),
    NAMED(QP_ACCESS_ERR),
    NAMED(COMM_EST),
    NAMED(SQ_DRAINED),
    NAMED(PATH_MIG),
    NAMED(PATH_MIG_ERR),
    NAMED(DEVICE_FATAL),
    NAMED(PORT_ACTIVE),
    NAMED(PORT_ERR),
    NAMED(LID_CHANGE),
    NAMED(PKEY_CHANGE),
    NAMED(SM_CHANGE),
    NAMED(SRQ_ERR),
    NAMED(SRQ_LIMIT_REACHED),
    NAMED(QP_LAST_WQE_REACHED),
    NAMED(CLIENT_REREGISTER),
    NAMED(GID_CHANGE),
};

static struct endpoint end;
static struct ibv_qp *first, *second;
static struct ibv_srq *shared;
static struct rdma_event_channel *channel;

static const char *subject_of(const struct ibv_async_event *event)
{
    if (event->event_type == IBV_EVENT_DEVICE_FATAL)
        return "device";
    return event->element.qp == first     ? "first"
           : event->element.qp == second  ? "second"
           : event->element.cq == end.cq  ? "cq"
           : event->element.srq == shared ? "srq"
           : event->element.port_num == 1 ? "port"
                                          : "unknown";
}

static void *print_async_events(void *unused)
{
    for (struct ibv_async_event event; ibv_get_async_event(end.context, &event) == 0; ibv_ack_async_event(&event))
        printf("event %s %s\n", event_names[event.event_type], subject_of(&event));
    return unused;
}

static void *print_cm_events(void *unused)
{
    for (struct rdma_cm_event *event; rdma_get_cm_event(channel, &event) == 0; rdma_ack_cm_event(event))
        printf("%s %d %s\n", rdma_event_str(event->event), event->status, (char *)event->id->context);
    return unused;
}

static struct sockaddr *address_of(const char *text, int port)
{
    static struct sockaddr_in address = {.sin_family = AF_INET};
    address.sin_port = htons(port);
    MUST(inet_pton(AF_INET, text, &address.sin_addr) == 1);
    return (struct sockaddr *)&address;
}

/* A listener, and a datagram id in a multicast group. */
static void open_cm_ids(void)
{
    struct rdma_cm_id *listener, *member;
    pthread_t thread;
    MUST(channel = rdma_create_event_channel());
    MUST(!pthread_create(&thread, NULL, print_cm_events, NULL));
    MUST(!rdma_create_id(channel, &listener, "listener", RDMA_PS_TCP));
    MUST(!rdma_bind_addr(listener, address_of("0.0.0.0", CM_PORT)) && !rdma_listen(listener, 1));
    MUST(!rdma_create_id(channel, &member, "member", RDMA_PS_UDP));
    MUST(!rdma_bind_addr(member, address_of("127.0.0.1", CM_PORT + 1)));
    MUST(!rdma_join_multicast(member, address_of("239.1.1.1", 0), NULL));
}

static int try_post(enum ibv_wr_opcode opcode)
{
    struct ibv_sge sge = {(uintptr_t)end.memory, 8, end.mr->lkey};
    struct ibv_send_wr request = {.sg_list = &sge, .num_sge = 1, .opcode = opcode}, *refused;
    request.wr.rdma.remote_addr = (uintptr_t)end.memory + 8;
    request.wr.rdma.rkey = end.mr->rkey;
    return ibv_post_send(first, &request, &refused);
}

static const char *obey(const char *word)
{
    struct ibv_recv_wr receive = {.sg_list = &(struct ibv_sge){(uintptr_t)end.memory, 8, end.mr->lkey}, .num_sge = 1};
    struct ibv_recv_wr *refused;
    if (strcmp(word, "write") == 0)
        return strerror(try_post(IBV_WR_RDMA_WRITE));
    if (strcmp(word, "send") == 0)
        return strerror(try_post(IBV_WR_SEND));
    if (strcmp(word, "receive") == 0)
        return strerror(ibv_post_recv(second, &receive, &refused));
    if (strcmp(word, "complete") == 0)
        return await_status(&end);
    if (strcmp(word, "register") == 0)
        return strerror(ibv_reg_mr(end.pd, end.memory, BYTES, 0) ? 0 : errno);
    if (strcmp(word, "create") == 0)
        return strerror(try_create_qp(&end) ? 0 : errno);
    MUST(strcmp(word, "listen") == 0);
    open_cm_ids();
    return "Success";
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    end = open_endpoint(BYTES);
    MUST((first = try_create_qp(&end)) && (second = try_create_qp(&end)));
    MUST(shared = ibv_create_srq(end.pd, &(struct ibv_srq_init_attr){.attr = {QUEUE_DEPTH, 1, 0}}));
    struct card card = {.qp_number = second->qp_num};
    MUST(ibv_query_gid(end.context, 1, 1, &card.gid) == 0);
    raise_qp(first, &card, NEVER_RESEND);
    card.qp_number = first->qp_num;
    raise_qp(second, &card, NEVER_RESEND);
    pthread_t thread;
    MUST(!pthread_create(&thread, NULL, print_async_events, NULL));
    printf("ready %d %u %u\n", getpid(), first->qp_num, second->qp_num);
    for (char word[16]; scanf("%15s", word) == 1;)
        printf("%s: %s\n", word, obey(word));
    _exit(0); /* the other threads are still inside the libraries */
}
