/** Where frames come from: files, pipes and live interfaces. */
@NullMarked
package io.jrxe.analyzer.input;

import org.jspecify.annotations.NullMarked;
