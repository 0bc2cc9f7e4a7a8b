package io.jrxe.interop.analyzer;

import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Header;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Position;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.capture.CaptureFormat;
import io.jrxe.wire.capture.CaptureWriter;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * Writes a pcap of any size to standard output: RC connections with WRITEs, READs and SENDs, on which
 * one WRITE in 5,000 loses a packet. It runs as a source file; see docs/reference/performance.md.
 */
public final class BigCapture {
    private final CaptureWriter writer;
    private final int messageLength;
    private final int payload;
    private final int packets;
    private final ByteBuffer buffer = ByteBuffer.allocate(PacketView.MAX_LENGTH);
    private final PacketView view = new PacketView();
    private final Icrc icrc = new Icrc();
    private final Flow out = new Flow(IpAddress.ipv4(0xC000_0201), 49152, IpAddress.ipv4(0xC000_0202), Flow.ROCE_PORT);
    private final Flow back = new Flow(out.destination(), 49152, out.source(), Flow.ROCE_PORT);
    private long frames;
    private long bytes;

    private BigCapture(CaptureWriter writer, int mtu, int messageLength) {
        this.writer = writer;
        this.messageLength = messageLength;
        payload = Math.min(mtu, messageLength);
        packets = messageLength / payload;
        for (int i = 0; i < buffer.capacity(); i++) {
            buffer.put(i, (byte) (i * 31));
        }
    }

    /** The arguments are the size in megabytes, the path MTU, the number of connections, and the bytes in a message, a power of two. */
    public static void main(String[] args) throws IOException {
        OutputStream stream = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);
        try (CaptureWriter writer = new CaptureWriter(stream, CaptureFormat.PCAP, CaptureWriter.LINK_TYPE_ETHERNET)) {
            BigCapture capture = new BigCapture(writer, Integer.parseInt(args[1]), Integer.parseInt(args[3]));
            int connections = Integer.parseInt(args[2]);
            long size = Long.parseLong(args[0]) * 1_000_000;
            for (int message = 0; capture.bytes < size; message++) {
                for (int qp = 0; qp < connections; qp++) {
                    capture.message(qp, message);
                }
            }
            System.err.println(capture.frames + " frames");
        }
    }

    private void message(int qp, int number) throws IOException {
        int psn = Psn.add(qp * 4_000_001, number * packets);
        if (number % 3 == 1) {
            emit(Opcode.RC_RDMA_READ_REQUEST, qp, psn, 0, 0);
            data(Operation.RDMA_READ_RESPONSE, qp, psn, 0, number + 1);
            return;
        }
        Operation operation = number % 3 == 0 ? Operation.RDMA_WRITE : Operation.SEND;
        data(operation, qp, psn, 0, 0);
        if (number % 15_000 == 300 && packets > 1) {
            emit(Opcode.RC_ACKNOWLEDGE, qp, psn + 1, Syndrome.PSN_SEQUENCE_ERROR, number);
            data(operation, qp, psn, 1, 0);
        }
        emit(Opcode.RC_ACKNOWLEDGE, qp, psn + packets - 1, Syndrome.ACK_WITHOUT_CREDITS, number + 1);
    }

    private void data(Operation operation, int qp, int psn, int from, int msn) throws IOException {
        for (int i = from; i < packets; i++) {
            emit(
                    Opcode.of(Service.RC, operation, Position.of(i == 0, i == packets - 1), false),
                    qp,
                    psn + i,
                    Syndrome.ACK_WITHOUT_CREDITS,
                    msn);
        }
    }

    private void emit(Opcode opcode, int qp, int psn, int syndrome, int msn) throws IOException {
        boolean response = opcode.operation().isResponse();
        view.begin(buffer, 0, opcode, opcode.operation().carriesPayload() ? payload : 0);
        view.bth()
                .destinationQp((response ? 100 : 200) + qp)
                .psn(psn)
                .ackRequest(!response && opcode.position().ends());
        if (opcode.has(Header.RETH)) {
            view.reth().set(0x10000, 0x1234, messageLength);
        }
        if (opcode.has(Header.AETH)) {
            view.aeth().set(syndrome, msn);
        }
        Flow flow = response ? back : out;
        int word = FragmentWord.of((int) frames & 0xFFFF);
        view.icrc(icrc.of(flow, view) ^ FragmentWord.icrcDifference(word, view.length()));
        byte[] frame = new Datagram(flow, 0, word, buffer, 0, view.length()).toEthernetFrame();
        bytes += 16 + frame.length;
        frames++;
        writer.write(1_700_000_000_000_000_000L + bytes, frame, frame.length);
    }
}
