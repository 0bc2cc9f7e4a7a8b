/** Looks across all connections for the causes that they share, and ranks what it finds. */
@NullMarked
package io.jrxe.analyzer.fabric;

import org.jspecify.annotations.NullMarked;
