/** Starts each measured program in processes of its own, and reads its figures. */
@NullMarked
package io.jrxe.bench.probe;

import org.jspecify.annotations.NullMarked;
