/** Follows the requests of one QP and the answers to them, and says what went wrong. */
@NullMarked
package io.jrxe.analyzer.transport;

import org.jspecify.annotations.NullMarked;
