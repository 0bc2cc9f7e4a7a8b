/** Turns what the other packages found into findings: what happened, its effect and the advice. */
@NullMarked
package io.jrxe.analyzer.transport.explain;

import org.jspecify.annotations.NullMarked;
