/** A lab: a network, how its devices behave, and what happens on it. */
@NullMarked
package io.jrxe.lab;

import org.jspecify.annotations.NullMarked;
