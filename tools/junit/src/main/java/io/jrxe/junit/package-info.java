/**
 * Tests of RDMA code with no hardware, ports or shared state. Start at {@link io.jrxe.junit.RdmaTest}.
 *
 * <p>Two JUnit configuration parameters, or system properties, apply. {@code jrxe.seed} is a number that replaces every
 * test's seed, or {@code random}. {@code jrxe.captures} is the folder for captures of failed tests, by default {@code
 * target/jrxe}.
 */
@NullMarked
package io.jrxe.junit;

import org.jspecify.annotations.NullMarked;
