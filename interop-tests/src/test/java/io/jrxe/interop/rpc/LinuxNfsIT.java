package io.jrxe.interop.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.examples.rpc.RpcServe;
import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.DropRule;
import io.jrxe.interop.support.IpVersion;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.LabCapture;
import io.jrxe.interop.support.Running;
import io.jrxe.interop.support.Tshark;
import io.jrxe.wire.Opcode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Each end of the RPC-over-RDMA example against the other end in Linux's kernel. */
@ExtendWith(KernelLabExtension.class)
class LinuxNfsIT {
    private static final String HOST = IpVersion.IPV4.hostAddress();
    private static final String GUEST = IpVersion.IPV4.guestAddress();
    private static final String RDMA = "proto=rdma,port=20049,addr=" + HOST;
    static final String VERSION_3 = "vers=3,soft,nolock,noacl,nordirplus," + RDMA + ",mountproto=tcp,mountaddr="
            + KernelLab.HOST_CONTROL_ADDRESS + ",mountport=" + TinyNfsServer.MOUNT_PORT;
    private static final String AGREEMENT = "calls inline up to 4096 B, replies up to 4096 B, remote invalidation";

    @Test
    void linuxsClientGetsItsNullCallAnswered(KernelLab lab, @TempDir Path folder) {
        try (LabCapture capture = lab.capture(folder.resolve("null.pcap"));
                Running server = lab.hostJava(RpcServe.class, HOST).start()) {
            server.awaitLine("listening");

            script(lab, """
                    /run/modprobe -a rpcrdma nfsv4
                    mkdir -p /tmp/nfs4
                    ! busybox mount -t nfs4 -o "$1" "$2":/ /tmp/nfs4
                    """)
                    .with("vers=4.2,clientaddr=" + GUEST + "," + RDMA, HOST)
                    .output();

            // Linux sends a COMPOUND only once it has accepted the answer to its NULL.
            server.awaitLine("accepted " + GUEST + " .*" + AGREEMENT);
            server.awaitLine("program 100003, version 4, procedure 0: SUCCESS");
            server.awaitLine("program 100003, version 4, procedure 1: PROC_UNAVAIL");
            server.awaitLine("dropped .* has disconnected");
            Path packets = capture.finish();
            assertThat(Tshark.fields(packets, "rpcordma && nfs.procedure_v4 == 0", "ip.src", "rpc.state_accept"))
                    .map(frame -> frame.text("ip.src") + " " + frame.text("rpc.state_accept"))
                    .startsWith(GUEST + " ", HOST + " 0");
            assertThat(DissectionIT.requestedTerms(packets))
                    .as("Linux's terms, which DissectionIT asks of the example's client")
                    .containsOnly(DissectionIT.NFS_CLIENT_TERMS);
        }
    }

    @Test
    void linuxsClientWritesReadsAndListsThroughChunksThoughPacketsAreLost(KernelLab lab, @TempDir Path folder)
            throws IOException {
        Path original = randomFile(lab, 1_500_001);
        Path copy = lab.exchange().resolve("nfs-copy");
        try (LabCapture capture = lab.capture(folder.resolve("client.pcap"));
                Running server = lab.hostJava(TinyNfsServer.class, HOST, KernelLab.HOST_CONTROL_ADDRESS)
                        .start()) {
            server.awaitLine("listening");
            List<DropRule> losses =
                    loseOneOfEach(lab, DropRule.Direction.HOST_TO_GUEST, DropRule.Direction.GUEST_TO_HOST);

            // The second mount has nothing in its cache. The short READ has just one key, for its reply to invalidate.
            String listing =
                    script(lab, """
                    /run/modprobe -a rpcrdma nfsv3
                    mkdir -p /tmp/nfs3
                    busybox mount -t nfs -o "$1" "$2":/ /tmp/nfs3
                    dd if="$3" of=/tmp/nfs3/file1000 bs=2M conv=nocreat,notrunc,fsync
                    umount /tmp/nfs3
                    busybox mount -t nfs -o "$1" "$2":/ /tmp/nfs3
                    cat /tmp/nfs3/file1000 > "$4"
                    dd if=/tmp/nfs3/file1000 iflag=direct bs=16K count=1 | cmp -n 16384 - "$3"
                    ls /tmp/nfs3
                    umount /tmp/nfs3
                    """).with(VERSION_3, HOST, original, copy).output();

            assertThat(copy).hasSameBinaryContentAs(original);
            assertThat(listing.lines())
                    .isEqualTo(IntStream.range(0, TinyNfsServer.NAMES)
                            .mapToObj(TinyNfsServer::name)
                            .toList());
            assertThat(losses).allMatch(rule -> rule.dropped() == 1);
            server.awaitLine("dropped .* has disconnected");
            server.awaitLine("dropped .* has disconnected");
            assertThat(server.out())
                    .containsPattern("call: RDMA_MSG .* Read chunk of \\d{6,} B")
                    .containsPattern("reply: RDMA_MSG .* Write chunk of \\d{6,} B")
                    .containsPattern("reply: RDMA_NOMSG, Reply chunk of \\d{4,} B")
                    .contains("invalidating the key")
                    .doesNotContain("ERR_", "failed");
            assertThat(analyzeHealthy(capture).bytesOf("Read chunk")).isEqualTo(Files.size(original));
        }
    }

    @Test
    void linuxsServerReadsAndWritesOurFastRegisteredChunksThoughPacketsAreLost(KernelLab lab, @TempDir Path folder)
            throws IOException {
        Path original = randomFile(lab, 220_002);
        try (LabCapture capture = lab.capture(folder.resolve("server.pcap"))) {
            // Filling the kernel's caches by hand stands in for mountd. 0x2412 is fsid, no_subtree_check, async and
            // insecure.
            script(lab, """
                    /run/modprobe -a rpcrdma nfsd
                    mkdir -p /tmp/export
                    mount -t tmpfs export /tmp/export
                    install -m 666 /dev/null /tmp/export/"$2"
                    mount -t nfsd nfsd /proc/fs/nfsd
                    echo '-3 +4' > /proc/fs/nfsd/versions
                    echo 10 > /proc/fs/nfsd/nfsv4gracetime
                    echo 'rdma 20049' > /proc/fs/nfsd/portlist
                    echo 1 > /proc/fs/nfsd/threads
                    never=2147483647
                    echo "nfsd $1 $never lab" > /proc/net/rpc/auth.unix.ip/channel
                    echo "lab /tmp/export $never 0x2412 65534 65534 0" > /proc/net/rpc/nfsd.export/channel
                    printf '%s\\n' "lab 1 \\\\x00000000 $never /tmp/export" > /proc/net/rpc/nfsd.fh/channel
                    until grep -q Y /proc/fs/nfsd/v4_end_grace; do sleep 0.2; done
                    """).with(HOST, TinyNfsClient.FILE).output();
            List<DropRule> losses =
                    loseOneOfEach(lab, DropRule.Direction.GUEST_TO_HOST, DropRule.Direction.HOST_TO_GUEST);

            String log =
                    lab.hostJava(TinyNfsClient.class, HOST, GUEST, original).output();

            lab.guest("cmp", original, "/tmp/export/" + TinyNfsClient.FILE).output();
            assertThat(losses).allMatch(rule -> rule.dropped() == 1);
            // Linux's server does not offer remote invalidation, but uses it if the client does.
            assertThat(log)
                    .containsOnlyOnce("calls inline up to 4096 B, replies up to 4096 B, no remote invalidation agreed")
                    .containsPattern("call: RDMA_MSG .* Read chunk of 200001 B")
                    .containsPattern("call: RDMA_NOMSG, Read chunk of \\d+ B at position 0")
                    .containsPattern("reply: RDMA_MSG .* Write chunk of 200001 B")
                    .contains("reply: RDMA_NOMSG, Reply chunk", "1 by the reply, 0 locally")
                    .doesNotContain("discarded");
            analyzeHealthy(capture);
        } finally {
            script(lab, "echo 0 > /proc/fs/nfsd/threads").run();
        }
    }

    private static RpcAnalysis analyzeHealthy(LabCapture capture) throws IOException {
        RpcAnalysis analysis = RpcAnalysis.of(capture.finish());
        assertThat(analysis.findings()).isEmpty();
        analysis.assertTiesAreWiresharks();
        return analysis;
    }

    /** One packet of a Write or Reply chunk, and one of a Read chunk. */
    private static List<DropRule> loseOneOfEach(
            KernelLab lab, DropRule.Direction toClient, DropRule.Direction toServer) {
        return List.of(
                lab.drop(toClient, DropRule.opcode(Opcode.RC_RDMA_WRITE_MIDDLE), DropRule.first(1)),
                lab.drop(toServer, DropRule.opcode(Opcode.RC_RDMA_READ_RESPONSE_MIDDLE), DropRule.first(1)));
    }

    private static Path randomFile(KernelLab lab, int length) throws IOException {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return Files.write(lab.exchange().resolve("nfs-" + length), bytes);
    }

    /** Runs in the guest. Words added to the command become $1 and so on. */
    private static Command script(KernelLab lab, String lines) {
        return lab.guest("sh", "-ec", lines, "sh");
    }
}
