/** Worlds about where messages land: UC, UD and shared receive queues. */
package io.jrxe.properties.delivery;
