/** From captured bytes to packets: link layers, tunnels, batches and the ICRC. */
@NullMarked
package io.jrxe.analyzer.decode;

import org.jspecify.annotations.NullMarked;
