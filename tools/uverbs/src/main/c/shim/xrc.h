#ifndef JRXE_XRC_H
#define JRXE_XRC_H

#include <infiniband/verbs.h>

void install_xrc(struct verbs_context *table);

/* These two take any type of QP, and leave to the provider those that are not XRC. */
struct ibv_qp *xrc_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *init);
int xrc_post_send(struct ibv_qp *qp, struct ibv_send_wr *requests, struct ibv_send_wr **refused);

#endif
