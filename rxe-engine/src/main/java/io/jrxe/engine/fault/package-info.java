/** Faults on demand. */
@NullMarked
package io.jrxe.engine.fault;

import org.jspecify.annotations.NullMarked;
