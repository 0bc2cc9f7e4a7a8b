/** A live QP, and the packets that a broken peer might send it. */
package io.jrxe.properties.hostile;
