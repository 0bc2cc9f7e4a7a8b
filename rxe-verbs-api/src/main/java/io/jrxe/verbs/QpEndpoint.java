package io.jrxe.verbs;

/**
 * What one end of a connection tells the other, by any means, before both {@linkplain QueuePair#connect connect}.
 *
 * @param psn the PSN of this end's first request
 * @param mtu the largest path MTU that this end can use
 */
public record QpEndpoint(AddressVector address, int qpNumber, int psn, Mtu mtu) {}
