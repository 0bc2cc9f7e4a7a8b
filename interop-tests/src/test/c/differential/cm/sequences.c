/*
 * Random sequences of commands on a few ids and channels: sequences [seed=N] [sequences=N] [steps=N]
 * Most steps do what an id needs next, so that connections get far. The others are any command at all.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/ucma_text.h"

enum { SLOTS = 10, CHANNELS = 2 };

enum call {
    BIND,
    LISTEN,
    RESOLVE_ADDRESS,
    RESOLVE_ROUTE,
    CONNECT,
    ACCEPT,
    ESTABLISH,
    REJECT,
    DISCONNECT,
    NOTIFY,
    SET_OPTION,
    JOIN,
    MIGRATE,
    QUERY,
    DESTROY,
    CALL_COUNT,
};

/* What the generator knows of an id. It goes by results and by the events that it has read, as a program would. */
static struct slot {
    bool used, datagram, listens, awaits_answer;
    struct id id;
    enum call next;
} slots[SLOTS];

static int channels[CHANNELS];
static unsigned short random_state[3];
static char step_name[64];

static int below(int bound)
{
    return nrand48(random_state) % bound;
}

#define ONE_OF(type, ...) ((type[]){__VA_ARGS__}[below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))])

static uint64_t name_of(const struct slot *slot)
{
    return slot - slots + 1;
}

static union address any_address(bool may_be_wildcard)
{
    const char *host = may_be_wildcard ? ONE_OF(const char *, IPV4_ADDRESS, IPV6_ADDRESS, "0.0.0.0", "::", "::")
                                       : ONE_OF(const char *, IPV4_ADDRESS, IPV4_ADDRESS, IPV6_ADDRESS);
    return address_of(host, SERVICE_PORT + (below(4) == 0));
}

static struct rdma_ucm_conn_param any_parameters(void)
{
    struct rdma_ucm_conn_param parameters = usual_parameters();
    parameters.private_data_len = below(8) > 0 ? below(57) : below(256);
    parameters.responder_resources = ONE_OF(int, 0, 1, 16, 255);
    parameters.initiator_depth = ONE_OF(int, 0, 1, 16, 255);
    parameters.retry_count = below(10);
    parameters.rnr_retry_count = below(10);
    parameters.flow_control = below(2);
    parameters.srq = below(2);
    return parameters;
}

static struct slot *free_slot(void)
{
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (!slot->used)
            return slot;
    }
    return NULL;
}

static const char *take_request(const struct slot *listener, struct id id)
{
    struct slot *slot = free_slot();
    if (!slot) {
        MUST(destroy_id(id, NULL) == 0);
        settle();
        return "destroyed";
    }
    *slot = (struct slot){.used = true, .datagram = listener->datagram, .id = id, .next = ACCEPT};
    return text("id %d", (int)name_of(slot));
}

static void read_events(int channel)
{
    struct rdma_ucm_event_resp event;
    for (int count = 0; get_event(channels[channel], &event) == 0;) {
        /* A join's event names a membership, and whose that is does not matter here. */
        bool joined = event.event == MULTICAST_JOIN;
        struct slot member = {.datagram = true};
        struct slot *slot = joined ? &member : &slots[event.uid - 1];
        if (event.event == TIMEWAIT_EXIT)
            continue;
        slot->awaits_answer &= event.event <= ROUTE_RESOLVED;
        if (event.event == CONNECT_RESPONSE)
            slot->next = ESTABLISH;
        else if (event.event == REJECTED || event.event == UNREACHABLE)
            slot->next = DESTROY;
        const char *taken =
            event.event == CONNECT_REQUEST ? take_request(slot, (struct id){channels[channel], event.id}) : "";
        char subject[128];
        snprintf(subject, sizeof subject, "%s, event %d on channel %d", step_name, count++, channel);
        observe(subject, "id %d: %s %s", joined ? 0 : (int)event.uid, event_text(&event, slot->datagram), taken);
    }
}

static int set_any_option(struct id id)
{
    switch (below(4)) {
    case 0:
        return set_flag(id, RDMA_OPTION_ID_REUSEADDR, below(4) > 0);
    case 1:
        return set_flag(id, RDMA_OPTION_ID_AFONLY, below(2));
    case 2:
        return set_byte(id, RDMA_OPTION_ID_TOS, below(64) * 4);
    default:
        return set_byte(id, RDMA_OPTION_ID_ACK_TIMEOUT, below(20));
    }
}

/*
 * While an id waits for an answer, Linux takes 70 s to get over a rejection, and after a notification it depends on the
 * time whether a disconnect is heard. channels.c shows how migrating a listener differs.
 */
static bool is_comparable(const struct slot *slot, enum call call)
{
    if (call == REJECT || call == ACCEPT || call == ESTABLISH || call == NOTIFY)
        return !slot->awaits_answer;
    return !(call == MIGRATE && slot->listens);
}

static int make_call(struct slot *slot, enum call call)
{
    struct id id = slot->id;
    switch (call) {
    case BIND:
        return bind_address(id, any_address(true));
    case LISTEN:
        return listen_on(id, 0);
    case RESOLVE_ADDRESS:
        return resolve_address(id, address_of(NULL, 0), any_address(false));
    case RESOLVE_ROUTE:
        return resolve_route(id, 1000);
    case CONNECT:
        return connect_with(id, any_parameters());
    case ACCEPT:
        return accept_with(id, any_parameters(), name_of(slot));
    case ESTABLISH:
        return establish(id);
    case REJECT: {
        int reason = ONE_OF(int, 0, 28, 35, 1);
        return reject(id, reason, below(170));
    }
    case DISCONNECT:
        return disconnect(id);
    case NOTIFY:
        return notify(id, COMM_EST);
    case SET_OPTION:
        return set_any_option(id);
    case JOIN:
        return join(id, address_of("239.1.2.3", 0), below(2), NULL);
    case MIGRATE:
        return migrate_id(&slot->id, channels[below(CHANNELS)], NULL);
    default:
        return destroy_id(id, NULL);
    }
}

static void note_success(struct slot *slot, enum call call)
{
    static const enum call successors[CALL_COUNT] = {
        [BIND] = LISTEN,           [LISTEN] = QUERY,   [RESOLVE_ADDRESS] = RESOLVE_ROUTE,
        [RESOLVE_ROUTE] = CONNECT, [CONNECT] = QUERY,  [ACCEPT] = DISCONNECT,
        [ESTABLISH] = DISCONNECT,  [REJECT] = DESTROY, [DISCONNECT] = DESTROY,
    };
    slot->next = successors[call] ?: slot->next;
    slot->used = call != DESTROY;
    slot->listens |= call == LISTEN;
    slot->awaits_answer |= !slot->datagram && (call == CONNECT || call == ACCEPT);
}

static void create(struct slot *slot, bool as_server)
{
    *slot = (struct slot){.used = true, .datagram = below(5) == 0, .next = as_server ? BIND : RESOLVE_ADDRESS};
    int space = slot->datagram ? RDMA_PS_UDP : RDMA_PS_TCP;
    MUST(create_id(channels[below(CHANNELS)], space, 0, name_of(slot), &slot->id) == 0);
}

static void take_step(void)
{
    static const char *const names[] = {"bind",       "listen",    "resolve address", "resolve route", "connect",
                                        "accept",     "establish", "reject",          "disconnect",    "notify",
                                        "set option", "join",      "migrate",         "query",         "destroy"};
    struct slot *slot = &slots[below(SLOTS)];
    if (!slot->used) {
        /* The last slots are kept for requests. */
        if (slot >= slots + SLOTS / 2)
            return;
        create(slot, slot < slots + 2);
    }
    enum call call = below(4) > 0 ? slot->next : (enum call)below(CALL_COUNT);
    if (call == QUERY) {
        int state = below(QP_RTS + 1);
        observe(text("%s, id %d, addresses", step_name, (int)name_of(slot)), "%s", addresses_text(slot->id));
        observe(text("%s, id %d, step %d", step_name, (int)name_of(slot), state), "%s", qp_step_text(slot->id, state));
    } else if (is_comparable(slot, call)) {
        int error = make_call(slot, call);
        observe_error(text("%s, id %d, %s", step_name, (int)name_of(slot), names[call]), error);
        if (!error)
            note_success(slot, call);
        else if (call == slot->next && below(3) == 0)
            slot->next = DESTROY;
        settle();
    }
    if (below(2) == 0)
        read_events(below(CHANNELS));
}

SCENARIO(generated)
{
    long first = setting("seed", 1);
    for (long seed = first; seed < first + setting("sequences", 8); seed++) {
        random_state[0] = 0x330e;
        random_state[1] = seed;
        random_state[2] = seed >> 16;
        for (int i = 0; i < CHANNELS; i++)
            channels[i] = open_channel();
        for (long step = 0; step < setting("steps", 200); step++) {
            snprintf(step_name, sizeof step_name, "seed %ld, step %ld", seed, step);
            take_step();
        }
        for (int i = 0; i < CHANNELS; i++)
            close(channels[i]);
        for (int i = 0; i < SLOTS; i++)
            slots[i].used = false;
        settle();
    }
}
