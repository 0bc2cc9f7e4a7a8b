/** Conclusions about a capture, and their grouping. */
@NullMarked
package io.jrxe.analyzer.finding;

import org.jspecify.annotations.NullMarked;
