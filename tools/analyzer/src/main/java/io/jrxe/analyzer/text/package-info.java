/** Numbers and untrusted strings as text for people. */
@NullMarked
package io.jrxe.analyzer.text;

import org.jspecify.annotations.NullMarked;
