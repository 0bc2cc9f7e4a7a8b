package io.jrxe.bench.jmh;

import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import java.nio.ByteBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/** The headers of one WRITE packet. */
public class CodecBenchmark extends Microbenchmark {
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(PacketView.MAX_LENGTH);
    private final PacketView view = new PacketView();
    private int psn;
    private int length;

    @Setup
    public void prepare() {
        length = encode();
    }

    @Benchmark
    public int encode() {
        view.begin(buffer, 0, Opcode.RC_RDMA_WRITE_ONLY, 64);
        view.bth().destinationQp(17).psn(++psn).ackRequest(true);
        view.reth().set(0x1000, 0x200, 64);
        return view.length();
    }

    @Benchmark
    public long decode() {
        if (!view.wrap(buffer, 0, length)) {
            throw new IllegalStateException("malformed");
        }
        return view.reth().virtualAddress()
                + view.reth().remoteKey()
                + view.reth().length()
                + view.bth().destinationQp()
                + view.bth().psn()
                + view.payloadLength();
    }
}
