/** From measured figures to verdicts and a Markdown table. */
@NullMarked
package io.jrxe.bench.report;

import org.jspecify.annotations.NullMarked;
