/* The addresses of QPs and address handles, and multicast groups. */
#include "support/control_kit.h"

static struct ibv_pd *pd;
static struct ibv_cq *cq;

static void set_up(void)
{
    pd = open_domain();
    cq = make_cq(pd->context, 4);
}

static void try_path(const char *subject, struct ibv_ah_attr path)
{
    struct ibv_qp *qp = make_qp_in(pd, IBV_QPT_RC, cq, IBV_QPS_INIT);
    struct ibv_qp_attr attributes = usual_attributes(pd->context, qp->qp_num);
    attributes.ah_attr = path;
    observe_success(text("%s, handle", subject), ibv_create_ah(pd, &path));
    observe_error(text("%s, QP", subject), step_qp(qp, attributes, IBV_QPS_RTR));
}

static void try_route(int source, const char *destination)
{
    struct ibv_ah_attr path = path_to_self(pd->context, IPV4_GID);
    path.grh.sgid_index = source;
    path.grh.dgid = parse_gid(destination);
    try_path(text("from %d to %s", source, destination), path);
}

SCENARIO(own_addresses)
{
    set_up();
    for (int source = LINK_LOCAL_GID; source <= IPV6_GID; source++) {
        try_route(source, "fe80::ff:fe00:11");
        try_route(source, "::ffff:" IPV4_ADDRESS);
        try_route(source, IPV6_ADDRESS);
    }
}

SCENARIO(empty_sources)
{
    set_up();
    try_route(3, "::ffff:" IPV4_ADDRESS);
    try_route(255, "::ffff:" IPV4_ADDRESS);
}

SCENARIO(other_destinations)
{
    set_up();
    try_route(IPV4_GID, "::");
    try_route(IPV6_GID, "::");
    try_route(IPV4_GID, "::ffff:0.0.0.0");
    try_route(IPV4_GID, "::ffff:" ABSENT_IPV4_ADDRESS);
}

SCENARIO(group_destinations)
{
    set_up();
    for (int source = IPV4_GID; source <= IPV6_GID; source++) {
        try_route(source, "ff0e::1");
        try_route(source, "::ffff:239.1.2.3");
    }
}

SCENARIO(other_fields)
{
    set_up();
    struct ibv_ah_attr sound = path_to_self(pd->context, IPV4_GID), path = sound;
    path.is_global = 0;
    try_path("not global", path);
    path = sound;
    path.port_num = 0;
    try_path("port 0", path);
    path.port_num = 2;
    try_path("port 2", path);
    path = sound;
    path.sl = path.src_path_bits = path.static_rate = path.is_global = path.grh.traffic_class = 255;
    path.grh.hop_limit = 0;
    try_path("extreme values", path);
}

SCENARIO(attaching)
{
    set_up();
    union ibv_gid group = parse_gid("ff0e::1"), ipv4_group = parse_gid("::ffff:239.1.2.3");
    union ibv_gid host = parse_gid(IPV6_ADDRESS);
    observe_error("RC", ibv_attach_mcast(make_qp(pd, IBV_QPT_RC, cq), &group, 0));
    observe_error("UC", ibv_attach_mcast(make_qp(pd, IBV_QPT_UC, cq), &group, 0));
    static const enum ibv_qp_state states[] = {IBV_QPS_RESET, IBV_QPS_INIT, IBV_QPS_RTS, IBV_QPS_ERR};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        observe_error(state_name(states[i]), ibv_attach_mcast(make_qp_in(pd, IBV_QPT_UD, cq, states[i]), &group, 0));

    struct ibv_qp *qp = make_qp_in(pd, IBV_QPT_UD, cq, IBV_QPS_RTS);
    observe_error("a host's address", ibv_attach_mcast(qp, &host, 0));
    observe_error("detaching from a host's address", ibv_detach_mcast(qp, &host, 0));
    observe_error("detaching first", ibv_detach_mcast(qp, &group, 0));
    observe_error("IPv4", ibv_attach_mcast(qp, &ipv4_group, 0));
    observe_error("IPv4 again", ibv_attach_mcast(qp, &ipv4_group, 0));
    observe_error("detaching with another LID", ibv_detach_mcast(qp, &ipv4_group, 0xC001));
    MUST(step_qp(qp, (struct ibv_qp_attr){0}, IBV_QPS_RESET) == 0);
    observe_error("destroying while attached", ibv_destroy_qp(qp));
    observe_error("detaching", ibv_detach_mcast(qp, &ipv4_group, 0));
    observe_error("detaching again", ibv_detach_mcast(qp, &ipv4_group, 0));
    observe_error("destroying", ibv_destroy_qp(qp));
}

SCENARIO(a_full_group)
{
    set_up();
    union ibv_gid group = parse_gid("ff0e::2");
    struct ibv_qp *first = make_qp(pd, IBV_QPT_UD, cq);
    MUST(ibv_attach_mcast(first, &group, 0) == 0);
    int members = 1, error = 0;
    while (members < 100 && !(error = ibv_attach_mcast(make_qp(pd, IBV_QPT_UD, cq), &group, 0)))
        members++;
    observe("filling", "%s after %d", error_name(error), members);
    observe_error("a member again", ibv_attach_mcast(first, &group, 0));
    MUST(ibv_detach_mcast(first, &group, 0) == 0);
    observe_error("after one has left", ibv_attach_mcast(make_qp(pd, IBV_QPT_UD, cq), &group, 0));
}
