package io.jrxe.interop.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/** A recording of the lab's RoCE packets, from its creation until {@link #finish}. */
public final class LabCapture implements AutoCloseable {
    private static final String ROCE = "udp dst port 4791";
    private static final int MARKER_PORT = 9;

    private final KernelLab lab;
    private final Path file;
    private final Path withMarker;
    private final Running tcpdump;

    LabCapture(KernelLab lab, String device, Path file) {
        this.lab = lab;
        this.file = file;
        withMarker = file.resolveSibling(file.getFileName() + ".unfinished");
        tcpdump = lab.host("tcpdump", "-Z", "root", "-i", device, "-s", 9100, "-B", 128 << 10, "--immediate-mode")
                .with("-w", withMarker, "--print", "-lnqt", ROCE + " or udp dst port " + MARKER_PORT)
                .start();
        tcpdump.awaitLine("listening on " + device);
    }

    /** Writes the pcap file and returns it. Fails if tcpdump missed a packet. */
    public Path finish() {
        // A signal makes tcpdump abandon its backlog. Once it has shown this last packet, it has none.
        lab.host("bash", "-c", "echo > /dev/udp/" + IpVersion.IPV4.guestAddress() + "/" + MARKER_PORT)
                .output();
        tcpdump.awaitLine("\\." + MARKER_PORT + ": UDP");
        assertThat(tcpdump.stop().assertSuccess().err().lines()).contains("0 packets dropped by kernel");
        lab.host("tcpdump", "-Z", "root", "-r", withMarker, "-w", file, ROCE).output();
        return file;
    }

    @Override
    public void close() {
        tcpdump.close();
    }
}
