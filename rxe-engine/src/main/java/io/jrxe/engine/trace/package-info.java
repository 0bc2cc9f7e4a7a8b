/** Watching a device work: typed events, and a ladder diagram made of them. */
@NullMarked
package io.jrxe.engine.trace;

import org.jspecify.annotations.NullMarked;
