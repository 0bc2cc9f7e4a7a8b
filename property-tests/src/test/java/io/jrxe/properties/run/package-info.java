/** Plays a world on real devices, through the exported API alone. */
package io.jrxe.properties.run;
