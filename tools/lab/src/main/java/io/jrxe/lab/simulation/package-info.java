/** Runs a lab's flows in virtual time, and reports on them. */
@NullMarked
package io.jrxe.lab.simulation;

import org.jspecify.annotations.NullMarked;
