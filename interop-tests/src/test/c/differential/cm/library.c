/* librdmacm as programs use it, with real QPs. Each scenario is a new process, so its first call starts the library. */
#include <errno.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_verbs.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "support/addresses.h"
#include "support/verbs_kit.h"

enum { THREADS = 8, RESOLVE_MILLIS = 20000 };

static struct rdma_cm_id *make_id(enum rdma_port_space space)
{
    struct rdma_event_channel *channel = rdma_create_event_channel();
    struct rdma_cm_id *id;
    MUST(channel && rdma_create_id(channel, &id, NULL, space) == 0);
    return id;
}

/* The copy has no private data. */
static struct rdma_cm_event expect(struct rdma_cm_id *id, enum rdma_cm_event_type type)
{
    struct rdma_cm_event *event;
    MUST(rdma_get_cm_event(id->channel, &event) == 0 && event->event == type);
    struct rdma_cm_event copy = *event;
    rdma_ack_cm_event(event);
    return copy;
}

static struct rdma_cm_id *make_listener(enum rdma_port_space space, const char *host)
{
    struct rdma_cm_id *id = make_id(space);
    union address address = address_of(host, SERVICE_PORT);
    MUST(rdma_bind_addr(id, &address.any) == 0 && rdma_listen(id, 0) == 0);
    return id;
}

static struct rdma_cm_id *make_connector(enum rdma_port_space space, const char *host)
{
    struct rdma_cm_id *id = make_id(space);
    union address address = address_of(host, SERVICE_PORT);
    MUST(rdma_resolve_addr(id, NULL, &address.any, RESOLVE_MILLIS) == 0);
    expect(id, RDMA_CM_EVENT_ADDR_RESOLVED);
    MUST(rdma_resolve_route(id, RESOLVE_MILLIS) == 0);
    expect(id, RDMA_CM_EVENT_ROUTE_RESOLVED);
    return id;
}

static struct rdma_cm_id *with_qp(struct rdma_cm_id *id)
{
    struct ibv_qp_init_attr wanted = usual_qp(id->qp_type, NULL, NULL);
    MUST(rdma_create_qp(id, NULL, &wanted) == 0);
    return id;
}

static void observe_end(const char *end, struct rdma_cm_id *id)
{
    const char *own = address_text(rdma_get_local_addr(id)), *peer = address_text(rdma_get_peer_addr(id));
    observe(text("%s, addresses", end), "%s to %s, pkey %x, paths %d", own, peer, id->route.addr.addr.ibaddr.pkey,
            id->route.num_paths);
    struct ibv_qp_attr qp;
    struct ibv_qp_init_attr created;
    MUST(ibv_query_qp(id->qp, &qp, IBV_QP_STATE | IBV_QP_AV, &created) == 0);
    observe(text("%s, QP", end), "%s, mtu %d ird %d ord %d timeout %d retry %d rnr %d, GID %d to %s",
            state_name(qp.qp_state), qp.path_mtu, qp.max_dest_rd_atomic, qp.max_rd_atomic, qp.timeout, qp.retry_cnt,
            qp.rnr_retry, qp.ah_attr.grh.sgid_index, gid_text(&qp.ah_attr.grh.dgid));
}

static void observe_message(struct rdma_cm_id *sender, struct rdma_cm_id *receiver)
{
    static char inbox[16];
    struct ibv_wc completion;
    MUST(rdma_post_recv(receiver, NULL, inbox, sizeof inbox, rdma_reg_msgs(receiver, inbox, sizeof inbox)) == 0);
    MUST(rdma_post_send(sender, NULL, "hello", sizeof "hello", NULL, IBV_SEND_INLINE) == 0);
    MUST(await_completion(receiver->recv_cq, &completion));
    observe("message", "%s %s", status_name(completion.status), inbox);
}

static void converse(const char *listening_host, const char *host, struct rdma_conn_param *request,
                     struct rdma_conn_param *answer)
{
    struct rdma_cm_id *listener = make_listener(RDMA_PS_TCP, listening_host);
    observe("the listener has a device", "%d", listener->verbs != NULL);
    struct rdma_cm_id *connector = with_qp(make_connector(RDMA_PS_TCP, host));
    MUST(rdma_connect(connector, request) == 0);
    struct rdma_cm_id *acceptor = with_qp(expect(listener, RDMA_CM_EVENT_CONNECT_REQUEST).id);
    MUST(rdma_accept(acceptor, answer) == 0);
    expect(connector, RDMA_CM_EVENT_ESTABLISHED);
    expect(acceptor, RDMA_CM_EVENT_ESTABLISHED);
    observe_end("connector", connector);
    observe_end("acceptor", acceptor);
    observe_message(connector, acceptor);
    MUST(rdma_disconnect(connector) == 0);
    expect(acceptor, RDMA_CM_EVENT_DISCONNECTED);
    observe("QPs after a disconnect", "%s, %s", state_name(state_of(connector->qp)),
            state_name(state_of(acceptor->qp)));
}

SCENARIO(over_ipv4)
{
    converse(IPV4_ADDRESS, IPV4_ADDRESS, NULL, NULL);
}

SCENARIO(over_ipv6)
{
    converse("::", IPV6_ADDRESS, NULL, NULL);
}

SCENARIO(to_a_listener_on_loopback)
{
    converse("127.0.0.1", IPV4_ADDRESS, NULL, NULL);
}

SCENARIO(accepting_more_than_was_offered)
{
    converse("0.0.0.0", IPV4_ADDRESS, &(struct rdma_conn_param){.retry_count = 15, .rnr_retry_count = 15},
             &(struct rdma_conn_param){.responder_resources = 1, .initiator_depth = 1, .rnr_retry_count = 8});
}

SCENARIO(enhanced_connection_establishment)
{
    struct rdma_cm_id *listener = make_listener(RDMA_PS_TCP, IPV4_ADDRESS);
    struct rdma_cm_id *connector = make_connector(RDMA_PS_TCP, IPV4_ADDRESS);
    struct ibv_ece ece = {.vendor_id = 0x15b3, .options = 0x30000002};
    MUST(rdma_set_local_ece(connector, &ece) == 0);
    MUST(rdma_connect(connector, &(struct rdma_conn_param){.qp_num = 77}) == 0);
    struct rdma_cm_id *acceptor = expect(listener, RDMA_CM_EVENT_CONNECT_REQUEST).id;
    MUST(rdma_get_remote_ece(acceptor, &ece) == 0);
    observe("the request's options", "%x of vendor %x", ece.options, ece.vendor_id);
    MUST(rdma_reject_ece(acceptor, NULL, 0) == 0);
    observe("reason", "%d", expect(connector, RDMA_CM_EVENT_REJECTED).status);
}

SCENARIO(a_datagram_service)
{
    struct rdma_cm_id *listener = make_listener(RDMA_PS_UDP, "0.0.0.0");
    struct rdma_cm_id *client = with_qp(make_connector(RDMA_PS_UDP, IPV4_ADDRESS));
    MUST(rdma_connect(client, NULL) == 0);
    struct rdma_cm_id *server = with_qp(expect(listener, RDMA_CM_EVENT_CONNECT_REQUEST).id);
    static char inbox[sizeof(struct ibv_grh) + 16];
    MUST(rdma_post_recv(server, NULL, inbox, sizeof inbox, rdma_reg_msgs(server, inbox, sizeof inbox)) == 0);
    MUST(rdma_accept(server, NULL) == 0);
    struct rdma_ud_param service = expect(client, RDMA_CM_EVENT_ESTABLISHED).param.ud;
    struct ibv_ah *address = ibv_create_ah(client->pd, &service.ah_attr);
    MUST(address);
    MUST(rdma_post_ud_send(client, NULL, "hello", sizeof "hello", NULL, IBV_SEND_INLINE, address, service.qp_num) == 0);
    struct ibv_wc completion;
    MUST(await_completion(server->recv_cq, &completion));
    observe("datagram", "%s %s", status_name(completion.status), inbox + sizeof(struct ibv_grh));
}

static struct rdma_cm_id *make_endpoint(int flags, int port)
{
    struct rdma_addrinfo hints = {.ai_flags = flags, .ai_port_space = RDMA_PS_TCP}, *found;
    MUST(rdma_getaddrinfo(IPV4_ADDRESS, text("%d", port), &hints, &found) == 0);
    struct ibv_qp_init_attr wanted = usual_qp(IBV_QPT_RC, NULL, NULL);
    struct rdma_cm_id *id;
    MUST(rdma_create_ep(&id, found, NULL, &wanted) == 0);
    return id;
}

static void *accept_one(void *listener)
{
    struct rdma_cm_id *id;
    MUST(rdma_get_request(listener, &id) == 0 && rdma_accept(id, NULL) == 0);
    return id;
}

SCENARIO(synchronous_endpoints)
{
    observe_success("connecting to a closed port", rdma_connect(make_endpoint(0, CLOSED_PORT), NULL) == 0);
    struct rdma_cm_id *listener = make_endpoint(RAI_PASSIVE, SERVICE_PORT);
    pthread_t server;
    MUST(rdma_listen(listener, 0) == 0 && pthread_create(&server, NULL, accept_one, listener) == 0);
    struct rdma_cm_id *connector = make_endpoint(0, SERVICE_PORT);
    observe_success("connecting", rdma_connect(connector, NULL) == 0);
    void *acceptor;
    pthread_join(server, &acceptor);
    observe_message(acceptor, connector);
}

static atomic_int routes;

static void *make_first_calls(void *delay_micros)
{
    usleep((uintptr_t)delay_micros);
    routes += make_connector(RDMA_PS_TCP, IPV4_ADDRESS)->route.num_paths;
    return NULL;
}

/* While one thread asks whether the kernel knows AF_IB, the others already use the commands that came with it. */
SCENARIO(first_calls_from_several_threads)
{
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        MUST(pthread_create(&threads[i], NULL, make_first_calls, (void *)(i * 500)) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    observe("routes", "%d", routes);
}
