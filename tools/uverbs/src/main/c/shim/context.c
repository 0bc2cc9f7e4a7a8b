/* Changes the table of each context that is ours. Without the headers of libibverbs, the table stays as it is. */
#if __has_include(<infiniband/verbs.h>)

#include "context.h"
#include "descriptors.h"
#include "shim.h"

void *library_function(const char *name)
{
    void *library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return dlsym(library ? library : RTLD_NEXT, name);
}

EXPORT struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = LIBRARY(ibv_open_device)(device);
    struct verbs_context *table = context && descriptor_find(context->cmd_fd) ? verbs_get_ctx(context) : NULL;
    if (table) {
        install_polling(table);
        install_xrc(table);
    }
    return context;
}

#endif
