package io.jrxe.analyzer.summary;

import java.util.List;

/**
 * The state of the fabric as a whole.
 *
 * @param sentences what is wrong, worst first
 * @param flows worst first
 * @param hosts worst first
 */
public record Verdict(List<String> sentences, List<FlowRow> flows, List<HostRow> hosts) {
    /**
     * The requests of one direction, by the way that their data goes: for READs that is from the responder.
     *
     * @param goodput in bits per second
     * @param finding the id of the first finding that concerns it, or 0
     */
    public record FlowRow(
            int connection,
            int direction,
            String from,
            String to,
            long bytes,
            double goodput,
            long resends,
            long marks,
            TimeSplit time,
            int finding) {}

    /**
     * The sums over the flows to and from one host.
     *
     * @param lostNanos to pauses, recovery and RNR waits
     * @param finding the id of the first finding that points to this host, or 0
     */
    public record HostRow(
            String address,
            int flows,
            long sentBytes,
            long receivedBytes,
            long resends,
            long marks,
            long lostNanos,
            int finding) {}
}
