/*
 * control ADDRESS WARM-UP-SECONDS [CROWD...]
 *
 * For each crowd, one process times the calls beside 10,000 of its objects, and then another beside 10. In that order,
 * a JVM that is still getting faster cannot hide a growing cost. Each line of output has a crowd, a call, and the
 * medians beside 10 and beside 10,000 in microseconds, with tabs between them.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "control.h"

enum { FEW = 10, MANY = 10000, SAMPLES = 75, MOST_CALLS = 128, SPARE_DESCRIPTORS = 500 };

struct timing {
    const char *call;
    double micros[SAMPLES];
};

struct medians {
    int calls;
    const char *names[MOST_CALLS];
    double micros[MOST_CALLS];
};

static const char *address;
static struct timing timings[MOST_CALLS];
static int calls, sample;
static double started;

static double now_micros(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

void start_timing(void)
{
    started = now_micros();
}

void finish_timing(const char *call)
{
    double taken = now_micros() - started;
    MUST(calls < MOST_CALLS);
    timings[calls].call = call;
    timings[calls++].micros[sample] = taken;
}

_Noreturn void fail(const char *step)
{
    fprintf(stderr, "failed: %s: %s\n", step, strerror(errno));
    exit(1);
}

static int ascending(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static void measure(struct medians *medians)
{
    for (sample = 0; sample < SAMPLES; sample++) {
        calls = 0;
        make_every_call();
    }
    for (int i = 0; i < calls; i++) {
        qsort(timings[i].micros, SAMPLES, sizeof(double), ascending);
        medians->names[i] = timings[i].call;
        medians->micros[i] = timings[i].micros[SAMPLES / 2];
    }
    medians->calls = calls;
}

/* A hard limit of 20,000 descriptors leaves room for a little under 10,000 contexts. */
static int size_of(const struct crowd *crowd)
{
    long room = crowd->descriptors ? (sysconf(_SC_OPEN_MAX) - SPARE_DESCRIPTORS) / crowd->descriptors : MANY;
    if (room < MANY * 0.95)
        fail("ulimit -Hn is at least 20000");
    return room < MANY ? room : MANY;
}

/* The child's end frees the crowd. */
static void measure_in_child(const struct crowd *crowd, int size, struct medians *shared)
{
    if (fork() == 0) {
        open_common(address);
        for (int i = 0; i < size; i++)
            crowd->add_one();
        measure(shared);
        _exit(0);
    }
    int status;
    if (wait(&status) < 0 || status != 0)
        exit(1);
}

static bool is_chosen(const struct crowd *crowd, char **names)
{
    bool chosen = !*names;
    for (; *names; names++)
        chosen |= strcmp(*names, crowd->name) == 0;
    return chosen;
}

int main(int count, char **arguments)
{
    MUST(count >= 3);
    struct rlimit descriptors;
    MUST(getrlimit(RLIMIT_NOFILE, &descriptors) == 0);
    descriptors.rlim_cur = descriptors.rlim_max;
    MUST(setrlimit(RLIMIT_NOFILE, &descriptors) == 0);

    address = arguments[1];
    struct medians *few = mmap(NULL, 2 * sizeof *few, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MUST(few != MAP_FAILED);
    struct medians *many = few + 1;
    for (double warm = now_micros() + atof(arguments[2]) * 1e6; now_micros() < warm;)
        measure_in_child(crowds, FEW, few);

    for (const struct crowd *crowd = crowds; crowd->name; crowd++) {
        if (!is_chosen(crowd, arguments + 3))
            continue;
        measure_in_child(crowd, size_of(crowd), many);
        measure_in_child(crowd, FEW, few);
        for (int i = 0; i < few->calls; i++)
            printf("%s\t%s\t%.2f\t%.2f\n", crowd->name, few->names[i], few->micros[i], many->micros[i]);
        fflush(stdout);
    }
    return 0;
}
