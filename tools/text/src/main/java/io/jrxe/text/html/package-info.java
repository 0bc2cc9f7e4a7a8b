/** Pages that need nothing but themselves, and in which no value can become markup. */
@NullMarked
package io.jrxe.text.html;

import org.jspecify.annotations.NullMarked;
