/** What the measured Java programs share: their times, and the line that they print. */
@NullMarked
package io.jrxe.bench.worker;

import org.jspecify.annotations.NullMarked;
