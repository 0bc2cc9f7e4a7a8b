package io.jrxe.cli.rping;

import io.jrxe.cli.device.PeerAddresses;
import io.jrxe.cli.device.RetryFlags;
import io.jrxe.cli.support.Syntax;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Timeouts;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The terms of the connection, which the stock program leaves to Linux. The defaults are Linux's. */
final class ConnectionFlags {
    @Option(
            names = "--peer-port",
            paramLabel = "PORT",
            order = 40,
            description = "The server's UDP port (default: 4791). A server learns the client's from its request.")
    int peerPort = Flow.ROCE_PORT;

    @Option(
            names = "--mtu",
            paramLabel = "SIZE",
            order = 41,
            description = "The path MTU, which the client chooses (default: the interface's).")
    @Nullable
    Mtu mtu;

    @Option(
            names = "--cm-timeout",
            paramLabel = "CODE",
            order = 42,
            description =
                    "Wait 4.096 us x 2^CODE for the answer to a CM message. The client chooses (default: 20, which is 4.3 s).")
    int responseTimeout = 20;

    @Option(
            names = "--cm-retries",
            paramLabel = "N",
            order = 43,
            description = "Resends of a CM message, 0 to 15. The client chooses (default: 15).")
    int maxRetries = 15;

    @Mixin
    final RetryFlags retries = new RetryFlags(17);

    void check() {
        Syntax.within("--peer-port", peerPort, 1, 0xFFFF);
        Syntax.within("--cm-timeout", responseTimeout, 1, 24);
        Syntax.within("--cm-retries", maxRetries, 0, 15);
        retries.check();
    }

    /** A ping has one READ at a time. */
    ConnParam request(Device device) {
        ConnParam terms = retries.connectionTerms()
                .responderResources(1)
                .initiatorDepth(1)
                .responseTimeout(responseTimeout)
                .maxCmRetries(maxRetries);
        if (mtu == null) {
            return terms;
        }
        PeerAddresses.requireFits(mtu, device);
        return terms.pathMtu(mtu);
    }

    /** Longer than this many CM messages wait for their answers, each with its round trip. */
    Duration timeFor(int messages) {
        return Duration.ofNanos(Timeouts.ackTimeoutNanos(responseTimeout))
                .plus(retries.ackTimeout())
                .plusSeconds(1)
                .multipliedBy(messages);
    }
}
