package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;

/** A packet that broke a rule, and what its sender did, in words. */
public record Breach(Packet packet, String rule, String deed) {}
