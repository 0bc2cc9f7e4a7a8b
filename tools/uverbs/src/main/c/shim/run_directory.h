#ifndef JRXE_RUN_DIRECTORY_H
#define JRXE_RUN_DIRECTORY_H

/* Where the daemon's socket is. */
const char *run_directory(void);

/* Where the shim and the sysfs tree are: the run's directory, or in a lab the folder hosts/NAME in it. */
const char *host_directory(void);

/* Empty without a lab. */
const char *host_name(void);

#endif
