package io.jrxe.bench.jmh;

import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import java.nio.ByteBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One packet's ICRC, and the two corrections for an IPv4 identification that a socket hides. */
public class IcrcBenchmark extends Microbenchmark {
    @Param({"64", "4096"})
    public int payload;

    private final Flow flow =
            new Flow(IpAddress.ipv4(0x0A00_0001), 0xC000, IpAddress.ipv4(0x0A00_0002), Flow.ROCE_PORT);
    private final Icrc icrc = new Icrc();
    private final PacketView packet = new PacketView();
    private int word;
    private int difference;

    @Setup
    public void prepare() {
        packet.begin(ByteBuffer.allocateDirect(PacketView.MAX_LENGTH), 0, Opcode.RC_SEND_ONLY, payload);
        word = FragmentWord.of(7);
        difference = correctForIdentification();
    }

    @Benchmark
    public int compute() {
        return icrc.of(flow, packet);
    }

    @Benchmark
    public int correctForIdentification() {
        return FragmentWord.icrcDifference(word, packet.length());
    }

    @Benchmark
    public int recoverIdentification() {
        return FragmentWord.recover(difference, packet.length());
    }
}
