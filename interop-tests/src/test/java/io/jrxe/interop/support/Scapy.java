package io.jrxe.interop.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;

/**
 * An opinion on ICRCs that shares no code with jrxe. For IPv4 it is scapy's own. Scapy 2.5 has none for IPv6, so there
 * {@code check-icrcs.py} masks the layers that scapy dissected and sums them with zlib.
 */
public final class Scapy {
    private static final int NOT_INSTALLED = 3;

    private Scapy() {}

    /** Frame numbers, from 1. Frames that are not UDP to port 4791 are in neither list. */
    public record Verdicts(List<Integer> right, List<Integer> wrong) {}

    public static Verdicts checkIcrcs(Path capture) {
        Result result = Tools.python().with(script(), capture).run();
        if (result.status() == NOT_INSTALLED) {
            throw Tools.missing("scapy", "python3-scapy");
        }
        String out = result.assertSuccess().out();
        return new Verdicts(frames(out, "right "), frames(out, "wrong "));
    }

    /** Fails if any ICRC is wrong, or if there is none. Returns how many there are. */
    public static int assertIcrcsRight(Path capture) {
        Verdicts verdicts = checkIcrcs(capture);
        assertThat(verdicts.wrong())
                .as("frames of %s with a wrong ICRC", capture)
                .isEmpty();
        assertThat(verdicts.right()).as("RoCEv2 frames of %s", capture).isNotEmpty();
        return verdicts.right().size();
    }

    private static List<Integer> frames(String out, String verdict) {
        return out.lines()
                .filter(line -> line.startsWith(verdict))
                .map(line -> Integer.valueOf(line.substring(verdict.length())))
                .toList();
    }

    private static Path script() {
        try {
            return Path.of(Scapy.class.getResource("check-icrcs.py").toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
