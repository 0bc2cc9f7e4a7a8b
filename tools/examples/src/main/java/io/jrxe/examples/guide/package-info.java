/** The code under test in docs/testing-guide.md. */
@NullMarked
package io.jrxe.examples.guide;

import org.jspecify.annotations.NullMarked;
