/* Gets libibverbs from dlopen and its functions from dlsym, as NCCL and many language bindings do, and tries XRC. */
#include <dlfcn.h>
#include <fcntl.h>

#include "endpoint.h"

#define LOADED(name) ((__typeof__(&name))dlsym(library, #name))

int main(void)
{
    void *library = dlopen("libibverbs.so.1", RTLD_NOW | RTLD_LOCAL);
    MUST(library);
    struct ibv_context *context = LOADED(ibv_open_device)(LOADED(ibv_get_device_list)(NULL)[0]);
    struct ibv_device_attr device;
    MUST(context && LOADED(ibv_query_device)(context, &device) == 0);
    struct ibv_xrcd_init_attr private = {IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT};
    struct ibv_xrcd *domain = ibv_open_xrcd(context, &private);
    printf("XRC is %s, and %s\n", device.device_cap_flags & IBV_DEVICE_XRC ? "offered" : "not offered",
           domain ? "works" : "fails");
    if (!domain)
        return 0;

    struct ibv_srq_init_attr_ex init = {.attr = {4, 1, 0},
                                        .comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
                                                     IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
                                        .srq_type = IBV_SRQT_XRC,
                                        .pd = LOADED(ibv_alloc_pd)(context),
                                        .xrcd = domain,
                                        .cq = LOADED(ibv_create_cq)(context, 4, NULL, NULL, 0)};
    struct ibv_srq *srq = verbs_get_ctx(context)->create_srq_ex(context, &init);
    uint32_t number;
    MUST(srq && ibv_get_srq_num(srq, &number) == 0);
}
