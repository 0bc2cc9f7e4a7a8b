/** RoCEv2 on an ordinary UDP socket. */
@NullMarked
package io.jrxe.engine.udp;

import org.jspecify.annotations.NullMarked;
