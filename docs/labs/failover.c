/*
 * Copies 32 MiB to another host with RDMA WRITEs, and goes on over the next rail when one fails.
 *
 *     cc -o failover failover.c -lrdmacm -libverbs
 *     failover                 receives, and checks every byte
 *     failover ADDRESS...      sends. With only one of the receiver's addresses, it has nothing to fail over to
 */
#include <errno.h>
#include <rdma/rdma_verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PORT "7471"

enum { CHUNK_BYTES = 256 << 10, CHUNKS = 128, CHUNK_WORDS = CHUNK_BYTES / sizeof(uint32_t) };

/* A rail is given up after four timeouts of 134 ms each. */
enum { ACK_TIMEOUT_CODE = 15, RETRIES = 3 };

static uint32_t data[CHUNKS][CHUNK_WORDS];

/* The receiver sends this when it accepts. Each device has its own key for the same memory. */
struct target {
    uint64_t address;
    uint32_t key;
};

static const struct ibv_qp_init_attr small_qp = {
    .cap = {.max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1}, .qp_type = IBV_QPT_RC};

static void require(bool succeeded, const char *call)
{
    if (!succeeded) {
        perror(call);
        exit(2);
    }
}

/* Never 0, and different in every place. */
static uint32_t word_at(size_t chunk, size_t index)
{
    return (chunk * CHUNK_WORDS + index + 1) * 2654435761u;
}

static struct rdma_cm_id *create_endpoint(const char *address, struct ibv_qp_init_attr *qp)
{
    struct rdma_addrinfo hints = {.ai_flags = address ? 0 : RAI_PASSIVE, .ai_port_space = RDMA_PS_TCP}, *found;
    struct rdma_cm_id *id = NULL;
    require(rdma_getaddrinfo(address, PORT, &hints, &found) == 0, "rdma_getaddrinfo");
    bool created = rdma_create_ep(&id, found, NULL, qp) == 0;
    rdma_freeaddrinfo(found);
    return created ? id : NULL;
}

static void accept_sender(struct rdma_cm_id *id)
{
    struct ibv_qp_init_attr qp = small_qp;
    require(rdma_create_qp(id, NULL, &qp) == 0, "rdma_create_qp");
    const struct ibv_mr *region = rdma_reg_write(id, data, sizeof data);
    require(region, "rdma_reg_write");
    struct target target = {(uintptr_t)data, region->rkey};
    struct rdma_conn_param answer = {.private_data = &target, .private_data_len = sizeof target};
    require(rdma_accept(id, &answer) == 0, "rdma_accept");
}

/* One listener serves every rail. The sender disconnects only when it has written everything. */
static int receive_all(void)
{
    struct rdma_cm_id *listener = create_endpoint(NULL, NULL);
    struct rdma_event_channel *channel = rdma_create_event_channel();
    require(listener && channel && rdma_migrate_id(listener, channel) == 0 && rdma_listen(listener, 4) == 0, "listen");
    for (const struct rdma_cm_id *latest = NULL;;) {
        struct rdma_cm_event *event;
        require(rdma_get_cm_event(channel, &event) == 0, "rdma_get_cm_event");
        struct rdma_cm_event seen = *event;
        rdma_ack_cm_event(event);
        if (seen.event == RDMA_CM_EVENT_CONNECT_REQUEST) {
            accept_sender(seen.id);
            latest = seen.id;
        } else if (seen.event == RDMA_CM_EVENT_DISCONNECTED && seen.id == latest) {
            break;
        }
    }
    size_t wrong = 0;
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        for (size_t index = 0; index < CHUNK_WORDS; index++)
            wrong += data[chunk][index] != word_at(chunk, index);
    }
    printf("received %zu MiB, with %zu wrong words\n", sizeof data >> 20, wrong);
    return wrong > 0;
}

/* Returns the first chunk that is not known to have arrived. Part of it may have, but a WRITE can be repeated. */
static int send_over(const char *address, int chunk)
{
    struct ibv_qp_init_attr qp = small_qp;
    struct rdma_cm_id *id = create_endpoint(address, &qp);
    uint8_t timeout = ACK_TIMEOUT_CODE;
    if (!id || rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &timeout, sizeof timeout) != 0 ||
        rdma_connect(id, &(struct rdma_conn_param){.retry_count = RETRIES}) != 0) {
        printf("cannot connect to %s: %s\n", address, strerror(errno));
        return chunk;
    }
    struct target target;
    memcpy(&target, id->event->param.conn.private_data, sizeof target);
    struct ibv_mr *region = rdma_reg_msgs(id, data, sizeof data);
    require(region, "rdma_reg_msgs");
    for (; chunk < CHUNKS; chunk++) {
        struct ibv_wc completion;
        require(rdma_post_write(id, NULL, data[chunk], CHUNK_BYTES, region, IBV_SEND_SIGNALED,
                                target.address + (size_t)chunk * CHUNK_BYTES, target.key) == 0,
                "rdma_post_write");
        require(rdma_get_send_comp(id, &completion) == 1, "rdma_get_send_comp");
        if (completion.status != IBV_WC_SUCCESS) {
            printf("chunk %d to %s failed: %s\n", chunk, address, ibv_wc_status_str(completion.status));
            return chunk;
        }
    }
    printf("sent the last chunk to %s\n", address);
    rdma_disconnect(id);
    return chunk;
}

int main(int count, char **words)
{
    setlinebuf(stdout);
    if (count == 1)
        return receive_all();
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        for (size_t index = 0; index < CHUNK_WORDS; index++)
            data[chunk][index] = word_at(chunk, index);
    }
    int sent = 0;
    for (int rail = 1; rail < count && sent < CHUNKS; rail++)
        sent = send_over(words[rail], sent);
    return sent < CHUNKS;
}
