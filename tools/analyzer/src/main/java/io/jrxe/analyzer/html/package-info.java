/** Self-contained pages. The ladder and the page frame know nothing of captures. */
@NullMarked
package io.jrxe.analyzer.html;

import org.jspecify.annotations.NullMarked;
