/** What an analysis concludes, as plain values. */
@NullMarked
package io.jrxe.analyzer.summary;

import org.jspecify.annotations.NullMarked;
