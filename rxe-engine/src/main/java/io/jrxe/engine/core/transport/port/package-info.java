/** Where a device meets IP: its addresses, the way to a peer, and the first checks on a packet that arrives. */
@NullMarked
package io.jrxe.engine.core.transport.port;

import org.jspecify.annotations.NullMarked;
