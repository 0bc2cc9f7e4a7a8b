/* Control calls from several threads at once. */
#include <pthread.h>
#include <stdatomic.h>

#include "support/control_kit.h"

enum { THREADS = 6, ROUNDS = 20 };

static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_qp *shared_qp;
static pthread_barrier_t start;
static atomic_int successes;

static void run_threads(void *(*body)(void *))
{
    pthread_t threads[THREADS];
    successes = 0;
    MUST(pthread_barrier_init(&start, NULL, THREADS) == 0);
    for (int i = 0; i < THREADS; i++)
        MUST(pthread_create(&threads[i], NULL, body, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        MUST(pthread_join(threads[i], NULL) == 0);
    MUST(pthread_barrier_destroy(&start) == 0);
}

static void use_one_of_each(struct ibv_pd *domain)
{
    struct ibv_comp_channel *channel = ibv_create_comp_channel(domain->context);
    struct ibv_cq *own = ibv_create_cq(domain->context, 4, NULL, channel, 0), *raised;
    struct ibv_ah_attr path = path_to_self(domain->context, IPV4_GID);
    struct ibv_ah *ah = ibv_create_ah(domain, &path);
    struct ibv_mw *mw = ibv_alloc_mw(domain, IBV_MW_TYPE_1);
    struct ibv_mr *mr = make_region(domain, 4096, FULL_ACCESS);
    struct ibv_srq *srq = make_srq(domain, 4);
    MUST(channel && own && ah && mw);
    struct ibv_qp *qp = make_qp_in(domain, IBV_QPT_RC, own, IBV_QPS_RTS);
    struct ibv_wc completion;
    void *name;

    MUST(ibv_req_notify_cq(own, 0) == 0);
    post_empty(qp, IBV_WR_RDMA_WRITE, 0, 0);
    MUST(ibv_get_cq_event(channel, &raised, &name) == 0 && raised == own);
    ibv_ack_cq_events(own, 1);
    MUST(ibv_poll_cq(own, 1, &completion) == 1);
    successes += completion.status == IBV_WC_SUCCESS && completion.qp_num == qp->qp_num;

    MUST(ibv_destroy_qp(qp) == 0 && ibv_destroy_srq(srq) == 0 && ibv_dereg_mr(mr) == 0 && ibv_dealloc_mw(mw) == 0);
    MUST(ibv_destroy_ah(ah) == 0 && ibv_destroy_cq(own) == 0 && ibv_destroy_comp_channel(channel) == 0);
}

static void *use_the_domain(void *nothing)
{
    pthread_barrier_wait(&start);
    for (int i = 0; i < ROUNDS; i++)
        use_one_of_each(pd);
    return nothing;
}

SCENARIO(one_domain)
{
    pd = open_domain();
    run_threads(use_the_domain);
    observe("successes", "%d", successes);
    observe_error("the domain is unused", ibv_dealloc_pd(pd));
}

static void *use_own_contexts(void *nothing)
{
    pthread_barrier_wait(&start);
    for (int i = 0; i < ROUNDS / 4; i++) {
        struct ibv_pd *own = open_domain();
        use_one_of_each(own);
        MUST(ibv_close_device(own->context) == 0);
    }
    return nothing;
}

SCENARIO(many_contexts)
{
    run_threads(use_own_contexts);
    observe("successes", "%d", successes);
}

static void *take_the_step(void *nothing)
{
    struct ibv_qp_attr attributes = usual_attributes(pd->context, shared_qp->qp_num);
    pthread_barrier_wait(&start);
    successes += step_qp(shared_qp, attributes, IBV_QPS_RTR) == 0;
    return nothing;
}

SCENARIO(one_step)
{
    pd = open_domain();
    cq = make_cq(pd->context, 4);
    int winners = 0;
    for (int i = 0; i < ROUNDS; i++) {
        shared_qp = make_qp_in(pd, IBV_QPT_RC, cq, IBV_QPS_INIT);
        run_threads(take_the_step);
        winners += successes == 1;
    }
    observe("rounds with one winner", "%d", winners);
}

static atomic_bool finished;

static void *resize_again_and_again(void *nothing)
{
    for (int i = 0; !finished; i++)
        MUST(ibv_resize_cq(cq, i % 2 ? 16 : 100) == 0);
    return nothing;
}

SCENARIO(resizing_under_traffic)
{
    pd = open_domain();
    cq = make_cq(pd->context, 16);
    struct ibv_qp *qp = make_qp_in(pd, IBV_QPT_RC, cq, IBV_QPS_RTS);
    pthread_t resizer;
    int in_order = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        finished = false;
        MUST(pthread_create(&resizer, NULL, resize_again_and_again, NULL) == 0);
        for (uint64_t id = 0; id < 10; id++)
            post_empty(qp, IBV_WR_RDMA_WRITE, id, 0);
        finished = true;
        for (uint64_t id = 0; id < 10; id++) {
            struct ibv_wc completion;
            in_order += await_completion(cq, &completion) && completion.wr_id == id;
        }
        MUST(pthread_join(resizer, NULL) == 0);
    }
    observe("completions in order", "%d", in_order);
}
