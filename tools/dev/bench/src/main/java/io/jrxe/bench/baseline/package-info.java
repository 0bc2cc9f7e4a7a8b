/** Programs that do only what no device could leave out. They use nothing of the engine. */
@NullMarked
package io.jrxe.bench.baseline;

import org.jspecify.annotations.NullMarked;
