/** Sorts packets into connections, with the CM's help or without. */
@NullMarked
package io.jrxe.analyzer.connection;

import org.jspecify.annotations.NullMarked;
