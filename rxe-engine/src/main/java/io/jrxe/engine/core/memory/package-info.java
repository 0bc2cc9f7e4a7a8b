/** Registered memory, its keys, and the checks between a key and its bytes. */
@NullMarked
package io.jrxe.engine.core.memory;

import org.jspecify.annotations.NullMarked;
