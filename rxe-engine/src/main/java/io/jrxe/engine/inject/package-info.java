/** Carries out fault rules. Like the core, it has no socket, thread or clock. */
@NullMarked
package io.jrxe.engine.inject;

import org.jspecify.annotations.NullMarked;
