/** The books: what a capture has shown so far of each QP, its requests and its stalls. */
@NullMarked
package io.jrxe.analyzer.transport.state;

import org.jspecify.annotations.NullMarked;
