/* jrxe on: starts a program on another host of the lab. */
#ifndef JRXE_ON_H
#define JRXE_ON_H

/* The words are those after "on". Returns only if it fails, with the exit status. */
int start_on_host(const char *run_directory, int count, char **words);

/* The second half, in a process that has the new host's shim. */
int start_here(char **arguments);

#endif
