/** The two ends of congestion control: the receiver answers ECN marks with CNPs, and the sender keeps to a rate. */
@NullMarked
package io.jrxe.engine.core.transport.congestion;

import org.jspecify.annotations.NullMarked;
