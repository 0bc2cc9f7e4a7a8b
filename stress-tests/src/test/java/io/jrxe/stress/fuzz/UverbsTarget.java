package io.jrxe.stress.fuzz;

import io.jrxe.uverbs.daemon.StandInHost;
import io.jrxe.uverbs.kit.Loopback;
import io.jrxe.uverbs.kit.Refused;
import io.jrxe.uverbs.kit.StandIn;
import io.jrxe.uverbs.kit.Verbs;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.VerbsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A native client that sends any command and scribbles on its rings, beside one that behaves. */
final class UverbsTarget implements Target {
    private static final int MOST_STEPS = 80;

    /** Each input makes its files anew in here. */
    private static final Path FOLDER = Path.of("target", "stand-in-proc");

    @Override
    public void run(byte[] input) throws IOException {
        Choices choices = new Choices(input);
        removeOldFiles();
        StandInHost host = new StandInHost(Files.createDirectories(FOLDER));
        Loopback bystander = new Loopback(host, 1, Verbs.RC);
        RogueClient rogue = new RogueClient(host, choices, bystander);
        for (int i = 0; i < MOST_STEPS && choices.hasMore(); i++) {
            try {
                rogue.step();
            } catch (Refused expected) {
                Oracle.require(!expected.getMessage().equals("EIO") || rogue.hasOpened(), "no EIO", host.lines);
            } catch (VerbsException cutOff) {
                Oracle.require(
                        cutOff.getStackTrace()[0].getClassName().contains(".abi."), "only parsing cuts off", cutOff);
                break;
            }
        }
        host.settle();
        rogue.requireOnlyRegisteredMemoryChanged();
        rogue.exit();

        requireUnharmed(bystander);
        Oracle.require(host.fabric.runUntilIdle(Duration.ofDays(30)), "the device falls idle");
        host.settle();
        Oracle.requireEqual(
                host.verbs.counter(Counter.CM_EXCHANGES_BEGUN),
                host.verbs.counter(Counter.CM_EXCHANGES_ENDED),
                "every CM exchange is forgotten");
        Oracle.requireEqual(List.of(), host.leaks(), "nothing outlives its process");
        host.lines.forEach(line -> Oracle.require(!line.contains("a bug in jrxe"), "no bug is noted", line));
    }

    private static void removeOldFiles() throws IOException {
        if (Files.exists(FOLDER)) {
            try (Stream<Path> tree = Files.walk(FOLDER)) {
                for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private static void requireUnharmed(Loopback bystander) {
        StandIn process = bystander.process;
        Oracle.requireEqual(
                StandIn.buffer(process.memory.capacity()), process.memory, "the other's memory is as it was");
        Oracle.require(process.tokens.values().stream().allMatch(count -> count == 0), "the other has no event");
        process.memory.putLong((int) bystander.near.address(), 42);
        bystander.transfer(1, Verbs.WRITE, Long.BYTES);
        Oracle.requireEqual(List.of("1 0"), Loopback.outcomes(bystander.cq), "the other's WRITE completes");
        Oracle.requireEqual(42L, process.memory.getLong((int) bystander.far.address()), "and arrives");
        process.close();
    }
}
