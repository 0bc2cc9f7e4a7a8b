/** What the commands that own a device share: flags, opening and closing, waiting, test data and a TCP side channel. */
@NullMarked
package io.jrxe.cli.device;

import org.jspecify.annotations.NullMarked;
