#ifndef JRXE_POLLING_H
#define JRXE_POLLING_H

#include <infiniband/verbs.h>

void install_polling(struct verbs_context *table);

/* For the queues of ibv_create_cq_ex. libibverbs sets that slot itself, after the provider has filled the table. */
void install_extended_polling(struct verbs_context *table);

#endif
