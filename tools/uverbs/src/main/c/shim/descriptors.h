/* Which of the process's file descriptors are the device's. */
#ifndef JRXE_DESCRIPTORS_H
#define JRXE_DESCRIPTORS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

enum descriptor_kind { ORDINARY, VERBS, CM, EVENTS };

struct descriptor {
    _Atomic enum descriptor_kind kind;
    unsigned generation;
    ino_t inode;
    /* For VERBS: the byte per QP that Doorbells.java describes. */
    _Atomic unsigned char *doorbells;
};

/* NULL with errno if it cannot be tracked. */
struct descriptor *descriptor_add(int number, enum descriptor_kind kind);

/* NULL for an ordinary one. It takes no lock and makes no system call. */
struct descriptor *descriptor_peek(int number);

/* The same, but it notices a number that was closed unseen, as by close_range or dup2, and is now something else. */
struct descriptor *descriptor_find(int number);

/* 0 if the descriptor is not open. */
ino_t inode_of(int number);

#endif
