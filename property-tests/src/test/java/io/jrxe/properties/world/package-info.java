/** Worlds as plain data, and their generators. */
package io.jrxe.properties.world;
