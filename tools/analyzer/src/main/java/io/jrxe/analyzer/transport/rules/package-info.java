/** The rules of the transport that each packet is checked against. */
@NullMarked
package io.jrxe.analyzer.transport.rules;

import org.jspecify.annotations.NullMarked;
