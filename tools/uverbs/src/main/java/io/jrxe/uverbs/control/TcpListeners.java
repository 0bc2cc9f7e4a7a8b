package io.jrxe.uverbs.control;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Finds the TCP servers over which many programs exchange their QP numbers. A test connection would use up their one accept. */
public final class TcpListeners {
    private static final String LISTENING = "0A";

    private TcpListeners() {}

    public static long count(Controls controls, Selection selection, int port) {
        String ending = String.format(Locale.ROOT, ":%04X", port);
        long count = 0;
        for (String table : List.of("/proc/self/net/tcp", "/proc/self/net/tcp6")) {
            try {
                for (String line : Files.readAllLines(Path.of(table))) {
                    // The row's number, the local and remote addresses, and the state.
                    String[] fields = line.strip().split(" +", 5);
                    count += fields[1].endsWith(ending) && fields[3].equals(LISTENING) ? 1 : 0;
                }
            } catch (IOException e) {
                // The system has no IPv6.
            }
        }
        return count;
    }
}
