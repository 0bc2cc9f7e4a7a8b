/** What {@code jrxe ctl} can see of a running daemon and do to it, and the socket on which its commands arrive. */
@NullMarked
package io.jrxe.uverbs.control;

import org.jspecify.annotations.NullMarked;
