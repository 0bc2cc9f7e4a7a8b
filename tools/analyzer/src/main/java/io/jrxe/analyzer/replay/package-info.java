/** Turns a finding into the text of a script. Only the command can run it, since the analyzer does not know the engine. */
@NullMarked
package io.jrxe.analyzer.replay;

import org.jspecify.annotations.NullMarked;
