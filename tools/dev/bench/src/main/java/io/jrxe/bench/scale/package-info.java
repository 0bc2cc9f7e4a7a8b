/** Programs that measure what many QPs or devices, or doing nothing, cost. */
@NullMarked
package io.jrxe.bench.scale;

import org.jspecify.annotations.NullMarked;
