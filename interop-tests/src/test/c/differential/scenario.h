/*
 * A scenario uses the RDMA libraries and prints what it observes. It runs on Linux's rxe and under jrxe run, and the
 * two outputs are compared line by line. So it must print nothing that may vary by right, such as a QP number or a
 * time.
 */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <stdbool.h>

/* The device's interface and addresses, which are the same on both sides. The others have no device behind them. */
#define INTERFACE "eth0"
#define IPV4_ADDRESS "198.51.100.11"
#define IPV6_ADDRESS "fd00:4791::11"
#define ABSENT_IPV4_ADDRESS "198.51.100.40"

enum { LINK_LOCAL_GID, IPV4_GID, IPV6_GID };

/* How long to wait for something that must come. Emulation on a busy machine is slow. */
enum { PATIENCE_MILLIS = 30000 };

/* Each scenario runs in a process of its own, so one that crashes or hangs shows as that and spoils no other. */
#define SCENARIO(name)                                                                                                 \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void register_##name(void)                                                     \
    {                                                                                                                  \
        register_scenario(#name, name);                                                                                \
    }                                                                                                                  \
    static void name(void)

/* Ends the scenario if a step of its set-up fails. The suite then fails, even if both sides agree. */
#define MUST(condition) ((condition) ? (void)0 : abandon(#condition, __FILE__, __LINE__))

/* Prints "program/scenario: subject = value". A subject appears only once in a scenario, and has no " = " in it. */
void observe(const char *subject, const char *value_format, ...) __attribute__((format(printf, 2, 3)));

/* For a call that returns 0 or an errno. Prints "ok", or a name such as EINVAL. */
void observe_error(const char *subject, int error);

/* For a call that tells of its failure by NULL or -1, and sets errno. Returns its second argument. */
bool observe_success(const char *subject, bool succeeded);

/* Formats a subject, and leaves errno alone. The text lasts for the thread's next seven calls. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* "ok" for 0. */
const char *error_name(int error);

/* The value of a NAME=NUMBER argument of the program, such as seed=7. */
long setting(const char *name, long fallback);

/* A clock for deadlines. */
long now_millis(void);

void register_scenario(const char *name, void (*body)(void));
_Noreturn void abandon(const char *condition, const char *file, int line);

#endif
