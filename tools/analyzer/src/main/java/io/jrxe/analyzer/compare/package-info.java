/** Says how one capture's traffic differs from another's. */
@NullMarked
package io.jrxe.analyzer.compare;

import org.jspecify.annotations.NullMarked;
