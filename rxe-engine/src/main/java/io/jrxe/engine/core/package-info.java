/**
 * The transport, and what it works on. The core takes packets, work requests and the time, and gives packets,
 * completions, events and deadlines. It has no socket, thread, lock or clock.
 *
 * <p>This package holds what all parts of one device share. The state machines are in {@code transport}.
 */
@NullMarked
package io.jrxe.engine.core;

import org.jspecify.annotations.NullMarked;
