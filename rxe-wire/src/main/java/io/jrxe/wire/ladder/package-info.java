/**
 * Ladder diagrams: hosts side by side, and time running down between them. It lies here because the engine and the
 * analyzer both draw them, and neither may depend on the other.
 */
@NullMarked
package io.jrxe.wire.ladder;

import org.jspecify.annotations.NullMarked;
