/** Stages between decoding and analysis: mirror copies, the other end's capture, looking ahead. */
@NullMarked
package io.jrxe.analyzer.stream;

import org.jspecify.annotations.NullMarked;
