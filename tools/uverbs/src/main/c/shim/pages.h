/* The program's own check of the pages that it registers. */
#ifndef JRXE_PAGES_H
#define JRXE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Whether this uverbs command registers memory, and every page of it allows the access that is asked for. */
bool registers_usable_pages(const void *command, size_t size);

#endif
