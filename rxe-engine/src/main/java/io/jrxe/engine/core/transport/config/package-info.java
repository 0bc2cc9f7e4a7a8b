/** A device's settings and limits, and the profile that says whose reading of the protocol it follows. */
@NullMarked
package io.jrxe.engine.core.transport.config;

import org.jspecify.annotations.NullMarked;
