/** Lets the JUnit extension use a lab file without depending on the library that reads it. */
@NullMarked
package io.jrxe.engine.plan;

import org.jspecify.annotations.NullMarked;
