/* A program that spins on its memory would never notice that the daemon has gone. A thread notices for it. */
#ifndef JRXE_WATCHER_H
#define JRXE_WATCHER_H

#include <stdbool.h>

/* Starts the thread, unless this process has it. The thread ends the process as soon as the test holds. */
void watcher_start(bool (*daemon_has_gone)(void));

#endif
