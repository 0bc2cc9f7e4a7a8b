/** Tests against the Linux kernel, tshark and scapy. All of the code is under {@code src/test}. */
@NullMarked
package io.jrxe.interop;

import org.jspecify.annotations.NullMarked;
