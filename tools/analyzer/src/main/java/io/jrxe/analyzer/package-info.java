/** The capture debugger. {@link io.jrxe.analyzer.Analysis} is the way in. */
@NullMarked
package io.jrxe.analyzer;

import org.jspecify.annotations.NullMarked;
