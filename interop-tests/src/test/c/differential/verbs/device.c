/* What the device says of itself, and the verbs that it does not offer. */
#include <endian.h>
#include <fcntl.h>
#include <net/if.h>
#include <unistd.h>

#include "support/control_kit.h"

#define FIELD(from, name) observe(#name, "%llu", (unsigned long long)(from).name)

static void observe_flags(const char *subject, uint64_t flags)
{
    for (int bit = 0; bit < 64; bit++) {
        if (flags >> bit & 1)
            observe(text("%s bit %d", subject, bit), "set");
    }
}

SCENARIO(identity)
{
    struct ibv_context *context = open_device();
    struct ibv_device_attr device = limits_of(context);
    observe("name", "%s", ibv_get_device_name(context->device));
    observe("node type", "%s", ibv_node_type_str(context->device->node_type));
    observe("transport", "%d", context->device->transport_type);
    observe("GUIDs", "%lx %lx %lx", be64toh(ibv_get_device_guid(context->device)), be64toh(device.node_guid),
            be64toh(device.sys_image_guid));
    observe("firmware", "%s", device.fw_ver);
    observe("a completion vector for each processor", "%d", context->num_comp_vectors >= sysconf(_SC_NPROCESSORS_ONLN));
    FIELD(device, vendor_id);
    FIELD(device, vendor_part_id);
    FIELD(device, hw_ver);
    FIELD(device, page_size_cap);
    FIELD(device, atomic_cap);
    FIELD(device, local_ca_ack_delay);
    FIELD(device, phys_port_cnt);
    observe_flags("capability", device.device_cap_flags);
}

SCENARIO(object_limits)
{
    struct ibv_device_attr device = limits_of(open_device());
    FIELD(device, max_pd);
    FIELD(device, max_mr);
    FIELD(device, max_mw);
    FIELD(device, max_cq);
    FIELD(device, max_qp);
    FIELD(device, max_srq);
}

SCENARIO(other_limits)
{
    struct ibv_device_attr device = limits_of(open_device());
    FIELD(device, max_ah);
    FIELD(device, max_mr_size);
    FIELD(device, max_qp_wr);
    FIELD(device, max_sge);
    FIELD(device, max_sge_rd);
    FIELD(device, max_cqe);
    FIELD(device, max_qp_rd_atom);
    FIELD(device, max_qp_init_rd_atom);
    FIELD(device, max_res_rd_atom);
    FIELD(device, max_mcast_grp);
    FIELD(device, max_mcast_qp_attach);
    FIELD(device, max_total_mcast_qp_attach);
    FIELD(device, max_srq_wr);
    FIELD(device, max_srq_sge);
    FIELD(device, max_pkeys);
    observe("of absent kinds", "%d",
            device.max_ee | device.max_rdd | device.max_ee_rd_atom | device.max_ee_init_rd_atom | device.max_fmr |
                device.max_map_per_fmr | device.max_raw_ipv6_qp | device.max_raw_ethy_qp);
}

SCENARIO(extended_attributes)
{
    struct ibv_context *context = open_device();
    struct ibv_device_attr_ex device;
    MUST(ibv_query_device_ex(context, NULL, &device) == 0);
    observe_flags("capability", device.device_cap_flags_ex & ~(uint64_t)device.orig_attr.device_cap_flags);
    FIELD(device, odp_caps.general_caps);
    FIELD(device, completion_timestamp_mask);
    FIELD(device, hca_core_clock);
    FIELD(device, tso_caps.max_tso);
    FIELD(device, rss_caps.supported_qpts);
    FIELD(device, max_wq_type_rq);
    FIELD(device, raw_packet_caps);
    FIELD(device, tm_caps.max_num_tags);
    FIELD(device, cq_mod_caps.max_cq_count);
    FIELD(device, max_dm_size);
    FIELD(device, phys_port_cnt_ex);
    struct ibv_query_device_ex_input input = {.comp_mask = 1};
    observe_error("with an unknown input", ibv_query_device_ex(context, &input, &device));
}

SCENARIO(port)
{
    struct ibv_context *context = open_device();
    struct ibv_port_attr port;
    observe_error("port 0", ibv_query_port(context, 0, &port));
    observe_error("port 2", ibv_query_port(context, 2, &port));
    MUST(ibv_query_port(context, PORT, &port) == 0);
    FIELD(port, state);
    FIELD(port, phys_state);
    FIELD(port, max_mtu);
    FIELD(port, active_mtu);
    FIELD(port, gid_tbl_len);
    FIELD(port, pkey_tbl_len);
    FIELD(port, port_cap_flags);
    FIELD(port, port_cap_flags2);
    FIELD(port, max_msg_sz);
    FIELD(port, max_vl_num);
    FIELD(port, active_width);
    FIELD(port, active_speed);
    FIELD(port, link_layer);
    FIELD(port, flags);
    observe("of the subnet", "%d",
            port.lid | port.sm_lid | port.lmc | port.sm_sl | port.subnet_timeout | port.init_type_reply);
}

static const char *describe_entry(const struct ibv_gid_entry *entry)
{
    return text("%s, index %u, port %u, type %u, on " INTERFACE " %d", gid_text(entry->gid), entry->gid_index,
                entry->port_num, entry->gid_type, entry->ndev_ifindex == if_nametoindex(INTERFACE));
}

static void observe_gid(struct ibv_context *context, const char *subject, int port, int index)
{
    union ibv_gid gid;
    struct ibv_gid_entry entry;
    observe(subject, "%s", ibv_query_gid(context, port, index, &gid) ? "refused" : gid_text(gid));
    int error = ibv_query_gid_ex(context, port, index, &entry, 0);
    observe(text("%s, extended", subject), "%s", error ? error_name(error) : describe_entry(&entry));
}

SCENARIO(gids)
{
    struct ibv_context *context = open_device();
    struct ibv_port_attr port;
    MUST(ibv_query_port(context, PORT, &port) == 0);
    for (int index = 0; index < 4; index++)
        observe_gid(context, text("index %d", index), PORT, index);
    observe_gid(context, "the last index", PORT, port.gid_tbl_len - 1);
    observe_gid(context, "beyond the last index", PORT, port.gid_tbl_len);
    observe_gid(context, "beyond index 0", PORT, -1);
    observe_gid(context, "beyond the last port", 2, 0);

    struct ibv_gid_entry table[8];
    ssize_t count = ibv_query_gid_table(context, table, COUNT_OF(table), 0);
    for (int i = 0; i < count; i++)
        observe(text("table entry %d", i), "%s", describe_entry(&table[i]));
    observe("a table that just fits", "%zd", ibv_query_gid_table(context, table, count, 0));
    observe_error("a table that is too short", -ibv_query_gid_table(context, table, count - 1, 0));
    observe_error("a table with flags", -ibv_query_gid_table(context, table, COUNT_OF(table), 1));
}

SCENARIO(partition_keys)
{
    struct ibv_context *context = open_device();
    __be16 key;
    MUST(ibv_query_pkey(context, PORT, 0, &key) == 0);
    observe("index 0", "%#x", be16toh(key));
    observe_success("index 1", ibv_query_pkey(context, PORT, 1, &key) == 0);
    observe_success("port 2", ibv_query_pkey(context, 2, 0, &key) == 0);
    observe("index of the default key", "%d", ibv_get_pkey_index(context, PORT, 0xFFFF));
    observe("index of another key", "%d", ibv_get_pkey_index(context, PORT, htobe16(0x8001)));
}

SCENARIO(verbs_not_offered)
{
    struct ibv_pd *pd = open_domain();
    struct ibv_context *context = pd->context;
    struct ibv_cq *cq = make_cq(context, 4);
    struct ibv_qp *qp = make_qp_in(pd, IBV_QPT_UD, cq, IBV_QPS_RTS);
    struct ibv_mr *mr = make_region(pd, 4096, FULL_ACCESS);
    struct ibv_sge range = {(uintptr_t)mr->addr, 4096, mr->lkey};
    struct ibv_ece options = {0};

    observe_error("advise_mr", ibv_advise_mr(pd, IBV_ADVISE_MR_ADVICE_PREFETCH, 0, &range, 1));
    observe_success("rereg_mr", ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, 0) == 0);
    observe_success("alloc_null_mr", ibv_alloc_null_mr(pd));
    observe_success("reg_dmabuf_mr", ibv_reg_dmabuf_mr(pd, 0, 4096, 0, STDOUT_FILENO, 0));
    observe_success("alloc_dm", ibv_alloc_dm(context, &(struct ibv_alloc_dm_attr){.length = 64}));
    observe_success("alloc_td", ibv_alloc_td(context, &(struct ibv_td_init_attr){0}));
    observe_success("parent domain", ibv_alloc_parent_domain(context, &(struct ibv_parent_domain_init_attr){.pd = pd}));
    observe_success("create_counters", ibv_create_counters(context, &(struct ibv_counters_init_attr){0}));
    observe_success("create_flow", ibv_create_flow(qp, &(struct ibv_flow_attr){.port = PORT}));
    observe_success("create_wq", ibv_create_wq(context, &(struct ibv_wq_init_attr){.max_wr = 1, .pd = pd, .cq = cq}));
    observe_success("import_pd", ibv_import_pd(context, pd->handle));
    observe_success("import_mr", ibv_import_mr(pd, mr->handle));
    observe_error("modify_cq", ibv_modify_cq(cq, &(struct ibv_modify_cq_attr){.attr_mask = IBV_CQ_ATTR_MODERATE}));
    observe_error("rate limit", ibv_modify_qp_rate_limit(qp, &(struct ibv_qp_rate_limit_attr){.rate_limit = 1}));
    observe_error("query_rt_values", ibv_query_rt_values_ex(context, &(struct ibv_values_ex){.comp_mask = 1}));
    observe_error("query_ece", ibv_query_ece(qp, &options));
    observe("data in order", "%d", ibv_query_qp_data_in_order(qp, IBV_WR_SEND, 0));
    struct ibv_xrcd_init_attr domain = {IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT};
    observe_success("open_xrcd", ibv_open_xrcd(context, &domain));
}
