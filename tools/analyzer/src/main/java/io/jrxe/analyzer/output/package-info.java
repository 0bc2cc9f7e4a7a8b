/** Reports and packets as text, as JSON and as small captures. */
@NullMarked
package io.jrxe.analyzer.output;

import org.jspecify.annotations.NullMarked;
