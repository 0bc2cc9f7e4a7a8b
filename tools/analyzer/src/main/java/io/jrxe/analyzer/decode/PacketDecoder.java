package io.jrxe.analyzer.decode;

import io.jrxe.analyzer.decode.Packet.Form;
import io.jrxe.wire.BthView;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.PacketView;
import java.util.function.Consumer;

/** Makes packets of the bytes that start at a BTH. */
final class PacketDecoder {
    private final PacketView view = new PacketView();
    private final IcrcChecker checker = new IcrcChecker();
    private final CaptureCounts tally;
    private final Consumer<Event> sink;

    PacketDecoder(CaptureCounts tally, Consumer<Event> sink) {
        this.tally = tally;
        this.sink = sink;
    }

    /** Decodes the packet at the cursor, or all of a batch. */
    void accept(Cursor cursor, Envelope envelope) {
        int network = cursor.network;
        int length = cursor.packetLength;
        int captured = Math.min(length, cursor.remaining());
        if (length < BthView.LENGTH) {
            tally.runts++;
            return;
        }
        if (captured < BthView.LENGTH) {
            tally.cutBeforeBth++;
            return;
        }
        tally.roceFrames++;
        boolean wellFormed = view.wrap(cursor.buffer, cursor.position(), length);
        boolean udp = envelope.encapsulation() == Envelope.Encapsulation.ROCE_V2;
        Form form = wellFormed ? Form.WHOLE_HEADERS : Form.MALFORMED;
        IcrcVerdict verdict = IcrcVerdict.UNCHECKED;
        if (captured < length) {
            form = wellFormed ? formOfCut(captured, udp) : form;
        } else if (length >= BthView.LENGTH + Icrc.LENGTH) {
            if (cursor.position() - network < Framing.IPV4_LENGTH) {
                verdict = checker.checkLocal(view, network);
            } else if (checker.isRight(view, network)) {
                verdict = IcrcVerdict.OK;
            } else if (udp && splitBatch(cursor, envelope, network, length)) {
                return;
            } else {
                view.wrap(cursor.buffer, cursor.position(), length);
                verdict = checker.explain(view, network, udp);
            }
        }
        sink.accept(new Packet(tally.frames, cursor.nanos, envelope, view, captured, 0, form, verdict));
    }

    private Form formOfCut(int captured, boolean udp) {
        if (captured < view.payloadOffset() - view.offset()) {
            tally.cutHeaders++;
            return Form.HEADERS_CUT;
        }
        if (udp && view.length() > PacketView.MAX_LENGTH) {
            tally.cutBatches++;
            return Form.BATCH_CUT;
        }
        return Form.WHOLE_HEADERS;
    }

    /**
     * On loopback, and on a sender with segmentation offload, a capture sees a run of equal-sized packets under one UDP
     * header. Nothing states their size, so it is the one at which another BTH follows and an ICRC comes out right.
     */
    private boolean splitBatch(Cursor cursor, Envelope envelope, int network, int length) {
        Flow flow =
                new Flow(envelope.source(), envelope.sourcePort(), envelope.destination(), envelope.destinationPort());
        int word = cursor.buffer.getInt(network + 4);
        int least = BthView.LENGTH + Icrc.LENGTH;
        for (int size = least; size <= Math.min(length - least, PacketView.MAX_LENGTH); size += 4) {
            boolean samePartition = cursor.unsigned16(size + 2) == cursor.unsigned16(2);
            if (samePartition
                    && (cursor.unsigned8(size + 1) & 0xF) == 0
                    && (rise(cursor, flow, word, 0, size, length) >= 0
                            || rise(cursor, flow, word, 1, size, length) >= 0)) {
                emitBatch(cursor, envelope, flow, word, size, length);
                return true;
            }
        }
        return false;
    }

    /**
     * Aims the view at a segment, and tells how far its identification lies above the batch's, or -1 if no ICRC fits.
     * Segmentation counts the identification up, and receive offload (GRO) also merges packets that all have the same.
     */
    private int rise(Cursor cursor, Flow flow, int word, int index, int size, int length) {
        if (!view.wrap(cursor.buffer, cursor.position() + index * size, Math.min(size, length - index * size))) {
            return -1;
        }
        if (checker.isRightInBatch(view, flow, word + (index << 16))) {
            return index;
        }
        return checker.isRightInBatch(view, flow, word) ? 0 : -1;
    }

    private void emitBatch(Cursor cursor, Envelope batch, Flow flow, int word, int size, int length) {
        tally.batches++;
        for (int index = 0; length - index * size >= BthView.LENGTH + Icrc.LENGTH; index++) {
            int rise = rise(cursor, flow, word, index, size, length);
            IcrcVerdict verdict = rise >= 0 ? IcrcVerdict.OK : IcrcVerdict.DAMAGED;
            Form form = view.wrap(cursor.buffer, view.offset(), view.length()) ? Form.WHOLE_HEADERS : Form.MALFORMED;
            Envelope envelope = new Envelope(
                    batch.encapsulation(),
                    batch.source(),
                    batch.destination(),
                    batch.sourcePort(),
                    batch.destinationPort(),
                    batch.trafficClass(),
                    batch.vlanTag(),
                    flow.isIpv4() ? (batch.identification() + (rise >= 0 ? rise : index)) & 0xFFFF : 0,
                    batch.sourceMac(),
                    batch.vantage());
            sink.accept(
                    new Packet(tally.frames, cursor.nanos, envelope, view, view.length(), index + 1, form, verdict));
        }
    }
}
