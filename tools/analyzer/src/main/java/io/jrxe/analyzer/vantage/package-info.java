/** Recognises a capture that was made at more than one place or by more than one clock, and makes up for it. */
@NullMarked
package io.jrxe.analyzer.vantage;

import org.jspecify.annotations.NullMarked;
