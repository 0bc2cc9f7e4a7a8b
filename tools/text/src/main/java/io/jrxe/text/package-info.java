/** Numbers and untrusted strings as text for people, and as JSON. */
@NullMarked
package io.jrxe.text;

import org.jspecify.annotations.NullMarked;
