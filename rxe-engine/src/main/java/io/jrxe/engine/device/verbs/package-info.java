/** The verbs objects. They check arguments and lifetimes, and leave the protocol to the core. */
@NullMarked
package io.jrxe.engine.device.verbs;

import org.jspecify.annotations.NullMarked;
