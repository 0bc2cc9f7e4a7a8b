/** Microbenchmarks of the codec, the ICRC and the engine. */
@NullMarked
package io.jrxe.bench.jmh;

import org.jspecify.annotations.NullMarked;
