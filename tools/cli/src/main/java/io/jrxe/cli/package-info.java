/** The entry point of the jrxe command. Each family of subcommands has a package below this one. */
@NullMarked
package io.jrxe.cli;

import org.jspecify.annotations.NullMarked;
