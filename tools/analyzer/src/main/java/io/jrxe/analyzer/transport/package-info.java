/** Follows the requests of one QP and the answers to them, and hands each to the packages below. */
@NullMarked
package io.jrxe.analyzer.transport;

import org.jspecify.annotations.NullMarked;
