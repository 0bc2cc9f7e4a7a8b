/* Verbs that are inline functions call through the context's table, so the shim's versions take their places there. */
#ifndef JRXE_CONTEXT_H
#define JRXE_CONTEXT_H

#include <infiniband/verbs.h>

/* context.c */

/* A function of libibverbs, which a program may have loaded late, and privately. */
#define LIBRARY(name) ((__typeof__(&name))library_function(#name))

void *library_function(const char *name);

/* polling.c */
void install_polling(struct verbs_context *table);

/* xrc.c */
void install_xrc(struct verbs_context *table);

#endif
