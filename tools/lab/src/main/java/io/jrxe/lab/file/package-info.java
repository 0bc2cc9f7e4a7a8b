/** Reads the YAML form of a lab. */
@NullMarked
package io.jrxe.lab.file;

import org.jspecify.annotations.NullMarked;
