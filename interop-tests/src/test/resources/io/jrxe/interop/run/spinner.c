/* Polls an empty queue in vain, and says how it was made to give way. Build it with -rdynamic. */
#define _GNU_SOURCE
#include <sys/resource.h>
#include <time.h>

#include "endpoint.h"

enum { SPINS = 4000000, STEPS_OF_WORK = 100000, MANY = 100 };

static long yields;

/* The shim finds this before libc's. */
int sched_yield(void)
{
    yields++;
    return 0;
}

static long sleeps(void)
{
    struct rusage usage;
    MUST(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage.ru_nvcsw;
}

static long long now_nanos(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void work_for(long nanos)
{
    for (long long end = nanos ? now_nanos() + nanos : 0; end && now_nanos() < end;) {
    }
}

static void report(const char *name, struct ibv_cq *plain, struct ibv_cq_ex *extended, long work_nanos)
{
    struct ibv_wc completion;
    long slept = sleeps();
    yields = 0;
    for (int i = 0; i < (work_nanos ? STEPS_OF_WORK : SPINS); i++) {
        MUST(plain ? ibv_poll_cq(plain, 1, &completion) == 0
                   : ibv_start_poll(extended, &(struct ibv_poll_cq_attr){0}) == ENOENT);
        work_for(work_nanos);
    }
    printf("%s:%s%s\n", name, yields >= MANY ? " yields" : "", sleeps() - slept >= MANY ? " naps" : "");
}

int main(void)
{
    struct endpoint end = open_endpoint(1);
    struct ibv_cq_ex *extended = ibv_create_cq_ex(end.context, &(struct ibv_cq_init_attr_ex){.cqe = 1});
    MUST(extended);
    report("spinning", end.cq, NULL, 0);
    report("spinning on an extended queue", NULL, extended, 0);
    report("working", end.cq, NULL, 2000);
}
