/** The lock around the core, and who makes progress while holding it. */
@NullMarked
package io.jrxe.engine.runtime;

import org.jspecify.annotations.NullMarked;
