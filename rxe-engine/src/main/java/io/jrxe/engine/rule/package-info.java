/** What a fault rule says, for the package that builds rules and the one that carries them out. */
@NullMarked
package io.jrxe.engine.rule;

import org.jspecify.annotations.NullMarked;
