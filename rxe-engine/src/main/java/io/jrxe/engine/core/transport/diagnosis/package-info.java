/** Explains to the user why work failed or waits. It may look at the peer, and decides nothing. */
@NullMarked
package io.jrxe.engine.core.transport.diagnosis;

import org.jspecify.annotations.NullMarked;
