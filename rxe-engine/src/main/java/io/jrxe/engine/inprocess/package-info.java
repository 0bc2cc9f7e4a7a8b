/** A simulated network between the devices of one process. */
@NullMarked
package io.jrxe.engine.inprocess;

import org.jspecify.annotations.NullMarked;
