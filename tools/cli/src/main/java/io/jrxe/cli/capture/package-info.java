/** The capture debugger's commands. */
@NullMarked
package io.jrxe.cli.capture;

import org.jspecify.annotations.NullMarked;
