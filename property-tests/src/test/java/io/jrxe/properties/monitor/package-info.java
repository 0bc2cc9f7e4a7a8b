/** Judges each packet as it leaves a port, with a codec of its own. */
package io.jrxe.properties.monitor;
