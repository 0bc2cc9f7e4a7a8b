/**
 * Congestion control: {@link io.jrxe.engine.congestion.Dcqcn}, and the two interfaces behind which another algorithm can take
 * its place.
 */
@NullMarked
package io.jrxe.engine.congestion;

import org.jspecify.annotations.NullMarked;
