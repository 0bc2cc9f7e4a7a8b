/** A simulation as one page that needs no network: its topology, and its rates and queues over time. */
@NullMarked
package io.jrxe.lab.html;

import org.jspecify.annotations.NullMarked;
