package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.client.Client;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;

/** The one capability that the kernel's verbs ask for. */
final class Privileges {
    private static final String EFFECTIVE_SET = "CapEff:";
    private static final long CAP_NET_RAW = 1L << 13;

    private Privileges() {}

    /** The subject begins the sentence "... needs CAP_NET_RAW". */
    static void requireNetRaw(Client client, String subject) {
        if ((effectiveSet(client) & CAP_NET_RAW) == 0) {
            throw new VerbsException(Errno.EPERM, subject + " needs CAP_NET_RAW");
        }
    }

    private static long effectiveSet(Client client) {
        try {
            return Files.readAllLines(client.procFile("status"), StandardCharsets.ISO_8859_1).stream()
                    .filter(line -> line.startsWith(EFFECTIVE_SET))
                    .mapToLong(line -> Long.parseUnsignedLong(
                            line.substring(EFFECTIVE_SET.length()).strip(), 16))
                    .findFirst()
                    .orElse(0);
        } catch (IOException e) {
            return 0; // the process has ended
        }
    }
}
