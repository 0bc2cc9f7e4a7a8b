#ifndef JRXE_RUN_DIRECTORY_H
#define JRXE_RUN_DIRECTORY_H

/* The run's directory, which holds the shim, the daemon's socket and the tree of the device's files. */
const char *run_directory(void);

#endif
