/*
 * A program that spins on a completion queue waits for the device, which is a thread that may need its core. So a thread
 * that does nothing but poll in vain gives way, which costs little when nobody else wants the core. On a small machine
 * it also naps, or the scheduler would see its core as taken and crowd the device's threads on to another.
 */
#if __has_include(<infiniband/verbs.h>)

#include <errno.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "polling.h"
#include "provider.h"

/* A thread that takes longer over this many polls has other work between them, and keeps its core. */
enum { POLLS = 32, SPINNING_NANOS = 20000 };

/* A thread with many queues, or with a little work between polls, looks the same. Time to run between naps bounds its loss. */
enum { AWAKE_NANOS = 50000, NAP_NANOS = 100000 };

/* Two programs and their two devices. */
enum { ENOUGH_CORES = 4 };

static bool cores_are_scarce;

/* The provider's own function, which is the same for every queue. */
static int (*stock_start_poll)(struct ibv_cq_ex *, struct ibv_poll_cq_attr *);

static int64_t now_nanos(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Unlike nanosleep, the bare system call is no cancellation point, and nor is a poll. */
static void nap(void)
{
    int saved = errno;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOS}, NULL);
    errno = saved;
}

/*
 * Returns whether the thread has given way. It must then poll again, or its answer would be stale: libfabric's rxm
 * crashes if a message and the disconnect both arrive between an empty poll and its look at the CM's events.
 */
static bool gave_way_after_poll(bool empty)
{
    static __thread int empty_polls;
    static __thread int64_t first_empty_poll, spinning_since;
    if (!empty) {
        empty_polls = 0;
        spinning_since = 0;
    } else if (++empty_polls == 1) {
        first_empty_poll = now_nanos();
        spinning_since = spinning_since ? spinning_since : first_empty_poll;
    } else if (empty_polls == POLLS) {
        int64_t now = now_nanos();
        empty_polls = 0;
        if (now - first_empty_poll >= SPINNING_NANOS) {
            spinning_since = 0;
        } else if (cores_are_scarce && now - spinning_since >= AWAKE_NANOS) {
            spinning_since = 0;
            nap();
            return true;
        } else {
            sched_yield();
            return true;
        }
    }
    return false;
}

static int poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *completions)
{
    int count;
    do
        count = stock.context.ops.poll_cq(cq, most, completions);
    while (gave_way_after_poll(count == 0));
    return count;
}

static int start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attributes)
{
    int error;
    do
        error = stock_start_poll(cq, attributes);
    while (gave_way_after_poll(error == ENOENT));
    return error;
}

static struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *init)
{
    struct ibv_cq_ex *cq = stock.create_cq_ex(context, init);
    if (cq) {
        stock_start_poll = cq->start_poll;
        cq->start_poll = start_poll;
    }
    return cq;
}

void install_polling(struct verbs_context *table)
{
    const char *cores = getenv("JRXE_CORES");
    cores_are_scarce = cores && atoi(cores) < ENOUGH_CORES;
    REPLACE(table, context.ops.poll_cq, poll_cq);
}

void install_extended_polling(struct verbs_context *table)
{
    if (table->create_cq_ex)
        REPLACE(table, create_cq_ex, create_cq_ex);
}

#endif
