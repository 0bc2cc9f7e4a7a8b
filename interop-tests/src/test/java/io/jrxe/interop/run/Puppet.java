package io.jrxe.interop.run;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Running;
import java.util.regex.MatchResult;

/** A process of {@code puppet.c}. */
final class Puppet implements AutoCloseable {
    final Running process;
    final int pid;
    final int firstQp;
    final int secondQp;

    Puppet(Command command) {
        process = command.start();
        MatchResult ready = process.awaitLine("^ready (\\d+) (\\d+) (\\d+)");
        pid = Integer.parseInt(ready.group(1));
        firstQp = Integer.parseInt(ready.group(2));
        secondQp = Integer.parseInt(ready.group(3));
    }

    static void compile(Sandbox sandbox) {
        sandbox.compile("puppet", "puppet", "-libverbs", "-lrdmacm", "-pthread");
    }

    /** Returns its answer. */
    String obey(String word) {
        process.send(word);
        return process.awaitLine("^" + word + ": (.*)").group(1);
    }

    /** The next asynchronous event and its subject. */
    String nextEvent() {
        return process.awaitLine("^event (.*)").group(1);
    }

    /** The next CM event, its status and its id. */
    String nextCmEvent() {
        return process.awaitLine("^RDMA_CM_EVENT_(.*)").group(1);
    }

    @Override
    public void close() {
        try (process) {
            process.awaitExit();
        }
    }
}
