/** Small programs that use only the public API. */
@NullMarked
package io.jrxe.examples;

import org.jspecify.annotations.NullMarked;
