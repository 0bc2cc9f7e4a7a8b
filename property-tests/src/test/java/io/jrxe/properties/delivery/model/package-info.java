/** The judges of a delivery world. They use no code of the engine. */
package io.jrxe.properties.delivery.model;
