/** {@code jrxe demo}: a narrated tour of RC between two devices. */
@NullMarked
package io.jrxe.cli.demo;

import org.jspecify.annotations.NullMarked;
