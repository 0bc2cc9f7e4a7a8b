/** Keeps the files that commands write from replacing a user's captures and scripts. */
@NullMarked
package io.jrxe.cli.output;

import org.jspecify.annotations.NullMarked;
