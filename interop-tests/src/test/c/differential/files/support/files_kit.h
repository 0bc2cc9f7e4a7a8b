/* What the scenarios about sysfs and the device files share. */
#ifndef FILES_KIT_H
#define FILES_KIT_H

#include <sys/stat.h>

#include "support/verbs_kit.h"

#define DEVICE_FOLDER "/sys/class/infiniband/rxe0"
#define PORT_FOLDER DEVICE_FOLDER "/ports/1"
#define VERBS_FILE "/dev/infiniband/uverbs0"
#define CM_FILE "/dev/infiniband/rdma_cm"

/* Two connected QPs on one CQ, and a page that both may use. */
struct loop {
    struct ibv_context *context;
    struct ibv_cq *cq;
    struct ibv_qp *qp, *peer;
    struct ibv_mr *region;
};

/* The channel may be NULL. The first QP has the ibv_wr_* calls too. */
struct loop make_loop(struct ibv_context *context, struct ibv_comp_channel *channel);

/* Posts a signaled WRITE of the page's first 8 bytes to the given offset in it. Returns 0 or an errno. */
int post_write(struct loop loop, uint64_t id, size_t offset);

/* Moves at least one packet each way. */
void write_and_wait(struct loop loop);

/* What is left to read, with a slash for each line's end, or the name of the errno. It lasts as long as a text(). */
const char *rest_of(int descriptor);
const char *content_of(const char *path);

/* Such as "file 444 size 4096 owner 0" or "character device 666 231:192". */
const char *describe(const struct stat *status);

/* Runs the function in a forked child, and waits for it. */
void in_child(void (*body)(const void *argument), const void *argument);

#endif
