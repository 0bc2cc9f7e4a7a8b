/** Follows resends, RNR waits and gaps, and works out what was lost. */
@NullMarked
package io.jrxe.analyzer.transport.recovery;

import org.jspecify.annotations.NullMarked;
