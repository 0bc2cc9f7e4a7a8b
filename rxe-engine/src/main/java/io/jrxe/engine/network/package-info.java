/**
 * The switches, queues and cables of a topology. Like the core it has no socket, thread or clock.
 *
 * <p>A packet's way: a {@code Nic} pulls it from its device when its {@code EthernetPort} is free, and wraps it in a {@code
 * Frame}. The port holds the cable for as long as the bits take. A {@code QueueingSwitch} looks up the {@code Routes}, finds
 * room in its {@code SharedBuffer}, and queues the frame at the next port. {@code FlowControl} is each port's PFC.
 */
@NullMarked
package io.jrxe.engine.network;

import org.jspecify.annotations.NullMarked;
