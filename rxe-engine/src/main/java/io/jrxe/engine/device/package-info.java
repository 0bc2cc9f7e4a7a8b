/** Puts an open device together from its verbs, connection manager, captures and fault rules. */
@NullMarked
package io.jrxe.engine.device;

import org.jspecify.annotations.NullMarked;
