package io.jrxe.analyzer.decode;

import io.jrxe.wire.IpAddress;

/**
 * An ICMP error that quotes a RoCE packet.
 *
 * @param source the quoted packet's source
 * @param destination the quoted packet's destination
 * @param tooBig whether the packet exceeded the MTU of a link
 */
public record IcmpError(
        long frame,
        long nanos,
        IpAddress reporter,
        IpAddress source,
        IpAddress destination,
        String meaning,
        boolean tooBig)
        implements Event {}
