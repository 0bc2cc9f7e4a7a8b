/** What all subcommands share: exit statuses, argument syntax and error reporting. */
@NullMarked
package io.jrxe.cli.support;

import org.jspecify.annotations.NullMarked;
