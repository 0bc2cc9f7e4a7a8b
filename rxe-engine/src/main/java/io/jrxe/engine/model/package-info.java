/** Real adapters: their figures, read from {@code ibv_devinfo -v} or known by name, and what a device makes of them. */
@NullMarked
package io.jrxe.engine.model;

import org.jspecify.annotations.NullMarked;
