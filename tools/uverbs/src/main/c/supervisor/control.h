/* The shell form of jrxe ctl. */
#ifndef JRXE_CONTROL_H
#define JRXE_CONTROL_H

/* Has the run's daemon carry out "jrxe ctl" with these words, prints its answer, and returns the exit status. */
int run_control(const char *run_directory, int count, char **words);

#endif
