#ifndef JRXE_POSTS_H
#define JRXE_POSTS_H

#include <infiniband/verbs.h>

void install_posts(struct verbs_context *table);

#endif
