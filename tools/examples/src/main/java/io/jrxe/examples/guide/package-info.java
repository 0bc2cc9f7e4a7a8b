/** The code under test in docs/guide/junit.md. */
@NullMarked
package io.jrxe.examples.guide;

import org.jspecify.annotations.NullMarked;
