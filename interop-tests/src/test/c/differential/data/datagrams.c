/* What only UD has: a destination in each request, and a header in front of each receive. */
#include <arpa/inet.h>
#include <string.h>

#include "support/pair.h"

enum { SMALL = 40, IPV4_HEADER_AT = 20 };

static void send_and_observe(struct pair *pair, struct request request, const char *subject)
{
    MUST(post_receive(&pair->b, SMALL) == 0);
    observe_error(text("%s: post", subject), post(&pair->a, request));
    observe_outcome(pair, subject);
}

SCENARIO(destinations)
{
    static const struct {
        const char *name;
        uint32_t qp_number_change, qkey;
    } cases[] = {
        {"another Q_Key", 0, QKEY + 1},
        {"a privileged Q_Key", 0, 0x80000000},
        {"an unknown QP", 0x800000, QKEY},
        {"a QP number above 24 bits", 0x1000000, QKEY},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pair *pair = connected_pair(IBV_QPT_UD);
        struct request request = request_for(&pair->a, IBV_WR_SEND, SMALL);
        request.wr.wr.ud.remote_qpn ^= cases[i].qp_number_change;
        request.wr.wr.ud.remote_qkey = cases[i].qkey;
        send_and_observe(pair, request, cases[i].name);
        close_pair(pair);
    }
}

SCENARIO(to_a_connected_qp)
{
    struct pair *pair = connected_pair(IBV_QPT_UD);
    struct pair *connection = connected_pair(IBV_QPT_RC);
    MUST(post_receive(&connection->b, PART_BYTES) == 0);
    struct request request = request_for(&pair->a, IBV_WR_SEND, SMALL);
    request.wr.wr.ud.remote_qpn = connection->b.qp->qp_num;
    send_and_observe(pair, request, "the sender");
    observe_outcome(connection, "the RC QP");
}

SCENARIO(address_of_another_domain)
{
    struct pair *pair = connected_pair(IBV_QPT_UD);
    struct ibv_pd *pd = ibv_alloc_pd(pair->context);
    struct ibv_ah_attr path = path_to_self(pair->context, IPV4_GID);
    struct request request = request_for(&pair->a, IBV_WR_SEND, SMALL);
    MUST(pd && (request.wr.wr.ud.ah = ibv_create_ah(pd, &path)));
    send_and_observe(pair, request, "SEND");
}

static void observe_header(const char *name, const unsigned char *grh, bool ipv4)
{
    const unsigned char *ip = grh + (ipv4 ? IPV4_HEADER_AT : 0);
    char source[INET6_ADDRSTRLEN];
    char destination[INET6_ADDRSTRLEN];
    inet_ntop(ipv4 ? AF_INET : AF_INET6, ip + (ipv4 ? 12 : 8), source, sizeof source);
    inet_ntop(ipv4 ? AF_INET : AF_INET6, ip + (ipv4 ? 16 : 24), destination, sizeof destination);
    observe(text("%s: addresses", name), "version %d, %s to %s", ip[0] >> 4, source, destination);
    observe(text("%s: protocol", name), "%d", ip[ipv4 ? 9 : 6]);
    observe(text("%s: length", name), "%d", ip[ipv4 ? 2 : 4] << 8 | ip[ipv4 ? 3 : 5]);
    observe(text("%s: traffic class", name), "%#x", ipv4 ? ip[1] : (ip[0] << 4 | ip[1] >> 4) & 0xFF);
    observe(text("%s: hop limit", name), "%d", ip[ipv4 ? 8 : 7]);
}

/* The receiver can answer from the header alone. */
SCENARIO(header)
{
    static const char *const names[] = {"link-local", "IPv4", "IPv6"};
    for (int gid = LINK_LOCAL_GID; gid <= IPV6_GID; gid++) {
        struct pair *pair = connected_pair(IBV_QPT_UD);
        struct ibv_ah_attr path = path_to_self(pair->context, gid);
        path.grh.traffic_class = 0x68;
        struct request request = request_for(&pair->a, IBV_WR_SEND, SMALL - 1);
        MUST(request.wr.wr.ud.ah = ibv_create_ah(pair->pd, &path));
        MUST(post_receive(&pair->b, SMALL) == 0 && post(&pair->a, request) == 0);
        struct ibv_wc arrival;
        MUST(await_completion(pair->b.recv_cq, &arrival));
        observe_header(names[gid], pair->b.grh->addr, gid == IPV4_GID);

        struct request answer = request_for(&pair->b, IBV_WR_SEND, SMALL);
        answer.wr.wr.ud.remote_qpn = arrival.src_qp;
        answer.wr.wr.ud.ah = ibv_create_ah_from_wc(pair->pd, &arrival, pair->b.grh->addr, PORT);
        if (observe_success(text("%s: address from the completion", names[gid]), answer.wr.wr.ud.ah)) {
            MUST(post_receive(&pair->a, SMALL) == 0 && post(&pair->b, answer) == 0);
            observe_outcome(pair, text("%s answer", names[gid]));
        }
        close_pair(pair);
    }
}

SCENARIO(no_room_for_the_header)
{
    struct pair *pair = connected_pair(IBV_QPT_UD);
    pair->b.grh = NULL;
    MUST(post_receive(&pair->b, GRH_BYTES - 1) == 0 && post(&pair->a, request_for(&pair->a, IBV_WR_SEND, 0)) == 0);
    observe_outcome(pair, "an empty UD SEND, receive too short");
}
