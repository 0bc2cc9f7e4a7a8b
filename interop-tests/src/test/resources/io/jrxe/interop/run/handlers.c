/* Signal handlers use the device, or leave by a long jump, while their thread makes call after call. */
#include <setjmp.h>
#include <sys/time.h>

#include "endpoint.h"

enum { SIGNALS = 200, MICROS_TO_SIGNAL = 300 };

static struct ibv_qp *qp;
static volatile sig_atomic_t handled;
static sigjmp_buf before_calls;

static void call_device(void)
{
    MUST(ibv_query_qp(qp, &(struct ibv_qp_attr){0}, IBV_QP_STATE, &(struct ibv_qp_init_attr){0}) == 0);
}

static void on_alarm(int number)
{
    (void)number;
    call_device();
    handled++;
    siglongjmp(before_calls, 1);
}

int main(void)
{
    struct endpoint end = open_endpoint(4096);
    MUST(qp = try_create_qp(&end));
    call_device();
    signal(SIGALRM, on_alarm);
    sigsetjmp(before_calls, 1);
    if (handled == SIGNALS)
        return puts("every handler ran") < 0;
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = MICROS_TO_SIGNAL}, NULL) == 0);
    for (;;)
        call_device();
}
