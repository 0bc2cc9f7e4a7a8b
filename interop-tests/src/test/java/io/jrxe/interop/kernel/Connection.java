package io.jrxe.interop.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.PeerData;
import io.jrxe.interop.support.RcPeer;
import io.jrxe.interop.support.RcPeer.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;

/** A jrxe queue pair and one of the kernel's, by role. Every connection crosses the PSN wrap with its fourth packet. */
final class Connection implements Closeable {
    private static final int FIRST_PSN = 0xFF_FFFD;
    private static final int RESPONDER_PSN = 0x12_3456;
    private static final int REGION = 8 << 20;

    /** Four different bytes and the top bit, so that a swap or a sign extension shows. */
    private static final long IMMEDIATE = 0xF102_0304L;

    private static final int ODD_OFFSET = 3;
    private static final int GUARD = 8;

    final RcPeer jrxe;
    final RcPeer linux;
    final RcPeer requester;
    final RcPeer responder;

    private final Setup setup;
    private Reply jrxeEnd;
    private Reply target;
    private int seed;

    Connection(KernelLab lab, Setup setup) {
        this.setup = setup;
        jrxe = lab.jrxePeer();
        linux = lab.rcPeer();
        requester = setup.requester() == Side.JRXE ? jrxe : linux;
        responder = setup.requester() == Side.JRXE ? linux : jrxe;
    }

    /** The PSN of the requester's packet with this index. */
    static int psn(int index) {
        return (FIRST_PSN + index) & 0xFF_FFFF;
    }

    /** Takes both ends to RTS. The settings are further arguments of the peers' {@code connect}. */
    void connect(String requesterSettings, String responderSettings) throws IOException {
        jrxeEnd = jrxe.ask(
                "open size=%d bind=%s profile=%s offload=%b",
                REGION, setup.ip().hostAddress(), setup.profile(), setup.offload());
        Reply linuxEnd =
                linux.ask("open size=%d gid_index=%d", REGION, setup.ip().guestGidIndex());
        assertThat(jrxeEnd.text("batching")).isEqualTo(String.valueOf(setup.offload()));
        Reply source = requester == jrxe ? jrxeEnd : linuxEnd;
        target = requester == jrxe ? linuxEnd : jrxeEnd;
        connect(requester, target, FIRST_PSN, RESPONDER_PSN, requesterSettings);
        connect(responder, source, RESPONDER_PSN, FIRST_PSN, responderSettings);
    }

    long jrxeActiveMtu() {
        return jrxeEnd.number("active_mtu");
    }

    /** The arguments that name a place in the responder's region. */
    String remote(long offset) {
        return "address=0x%x rkey=%s".formatted(target.number("address") + offset, target.text("rkey"));
    }

    String remoteWithWrongKey() {
        return "address=%s rkey=%d".formatted(target.text("address"), target.number("rkey") ^ 1);
    }

    /** Moves fresh data, and checks both completions, every byte, and that the bytes behind them are untouched. */
    void transfer(Operation operation, int length) throws IOException {
        String what = operation + " of " + length + " bytes";
        RcPeer from = operation == Operation.READ ? responder : requester;
        RcPeer to = operation == Operation.READ ? requester : responder;
        from.ask("fill offset=%d length=%d seed=%d", ODD_OFFSET, length + GUARD, ++seed);
        to.ask("word offset=%d value=0", ODD_OFFSET + length);
        if (operation.takesReceive()) {
            responder.ask("receive offset=%d length=%d", ODD_OFFSET, length + GUARD);
        }

        requester.ask(
                "%s offset=%d length=%d %s %s",
                operation.verb,
                ODD_OFFSET,
                length,
                operation.namesRemoteMemory() ? remote(ODD_OFFSET) : "",
                operation.hasImmediate() ? "immediate=" + IMMEDIATE : "");

        assertThat(requester.ask("poll queue=send").fields())
                .as(what)
                .containsEntry("status", "SUCCESS")
                .containsEntry("opcode", operation.sendCompletion);
        if (operation.takesReceive()) {
            Reply received = responder.awaitSuccess("receive");
            assertThat(received.text("opcode")).as(what).isEqualTo(operation.receiveCompletion);
            assertThat(received.number("length")).as(what).isEqualTo(length);
            assertThat(received.fields().get("immediate"))
                    .as(what)
                    .isEqualTo(operation.hasImmediate() ? String.valueOf(IMMEDIATE) : null);
        }
        assertThat(to.digest(ODD_OFFSET, length + GUARD))
                .as(what)
                .isEqualTo(PeerData.digest(Arrays.copyOf(PeerData.pattern(seed, length), length + GUARD)));
    }

    /** Waits for this many successes on the requester's send queue, in the order of posting. */
    void awaitSends(Reply posted, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            assertThat(requester.awaitSuccess("send").number("id")).isEqualTo(posted.number("id") + i);
        }
    }

    /** Posts a list of fetch-adds on one word, and checks that each ran once and in order. */
    void fetchAdds(int count) throws IOException {
        responder.ask("word offset=0 value=1000");
        awaitSends(requester.ask("fetch_add offset=0 add=7 count=%d %s", count, remote(0)), count);
        for (int i = 0; i < count; i++) {
            assertThat(requester.word(8L * i)).as("result of fetch-add %d", i).isEqualTo(1000 + 7L * i);
        }
        assertThat(responder.word(0)).isEqualTo(1000 + 7L * count);
    }

    /** Posts a list of READs, and checks their data. */
    void reads(int count, int length) throws IOException {
        responder.ask("fill offset=0 length=%d seed=%d", count * length, ++seed);
        awaitSends(requester.ask("read offset=0 length=%d count=%d %s", length, count, remote(0)), count);
        assertThat(requester.digest(0, (long) count * length))
                .isEqualTo(PeerData.digest(PeerData.pattern(seed, count * length)));
    }

    @Override
    public void close() throws IOException {
        try (linux) {
            jrxe.close();
        }
    }

    private void connect(RcPeer peer, Reply other, int sendPsn, int receivePsn, String settings) throws IOException {
        peer.ask(
                "connect qpn=%s gid=%s mtu=%d send_psn=%d receive_psn=%d %s",
                other.text("qpn"), other.text("gid"), setup.mtu(), sendPsn, receivePsn, settings);
    }
}
