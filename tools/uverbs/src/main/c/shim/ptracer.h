/* Yama lets a process name one other that may reach its memory. That choice is the program's, so it is only borrowed.
 */
#ifndef JRXE_PTRACER_H
#define JRXE_PTRACER_H

#include <sys/types.h>

void ptracer_lend(pid_t daemon);

/* Puts back what the program last set. */
void ptracer_restore(void);

#endif
