package io.jrxe.analyzer.finding;

import io.jrxe.analyzer.decode.Packet;

/**
 * Where a diagram should mark a lost packet.
 *
 * @param frame the lost packet itself if it was {@code seen}, or else the packet that revealed its absence
 * @param response whether the lost packet went from responder to requester
 */
public record Loss(long frame, boolean seen, int psn, boolean response) {
    public static Loss of(Packet lost) {
        return new Loss(lost.frame(), true, lost.psn(), lost.isResponse());
    }
}
