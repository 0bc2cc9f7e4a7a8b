/* Open files of sysfs. As in Linux, a read from the start gets the present value, and further reads get its rest. */
#ifndef JRXE_ATTRIBUTES_H
#define JRXE_ATTRIBUTES_H

#include <stdbool.h>

/* The path is the one that the program knows. */
void attribute_opened(int descriptor, const char *path);

/* For a descriptor that has come through exec. */
void attribute_inherited(int descriptor, const char *path);

/* These two precede a read of any descriptor: from its own position, or from the start. They leave errno alone. */
void attribute_before_read(int descriptor);
void attribute_before_read_from_start(int descriptor);

/* False as long as the process has had no file whose value changes. */
extern _Atomic bool attributes_in_use;

#endif
