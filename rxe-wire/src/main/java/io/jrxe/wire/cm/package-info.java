/** The messages of the InfiniBand connection manager (CM). */
@NullMarked
package io.jrxe.wire.cm;

import org.jspecify.annotations.NullMarked;
