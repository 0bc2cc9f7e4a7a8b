/** Scenario scripts. {@link io.jrxe.script.Script} is the way in, and docs/reference/scripts.md has the language. */
@NullMarked
package io.jrxe.script;

import org.jspecify.annotations.NullMarked;
