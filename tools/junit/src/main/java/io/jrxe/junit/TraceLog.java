package io.jrxe.junit;

import io.jrxe.engine.trace.Ladder;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Device;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.PacketText;
import io.jrxe.wire.capture.CaptureWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.opentest4j.AssertionFailedError;

/** Keeps the newest packets and events of a fabric. Thread-safe. */
final class TraceLog implements TraceListener {
    static final int MAX_PACKETS = 8192;
    private static final int MAX_EVENTS = 1024;
    private static final int LADDER_ROWS = 40;

    /** A packet as it left its device. */
    static final class Sent {
        final TraceEvent.PacketSent event;
        final long number;
        volatile boolean lost;

        Sent(TraceEvent.PacketSent event, long number) {
            this.event = event;
            this.number = number;
        }

        @Override
        public String toString() {
            return event.device() + " " + PacketText.brief(event.datagram().view());
        }
    }

    private final ArrayDeque<Sent> packets = new ArrayDeque<>();
    private final ArrayDeque<TraceEvent> events = new ArrayDeque<>();
    private final Map<IpAddress, String> names = new HashMap<>();
    private long count;
    private boolean stopped;

    synchronized void name(Device device) {
        names.put(IpAddress.of(device.gids().get(0).toInetAddress()), device.name());
    }

    @Override
    public synchronized void onEvent(TraceEvent event) {
        if (stopped || isDetail(event)) {
            return;
        }
        addBounded(events, event, MAX_EVENTS);
        if (event instanceof TraceEvent.PacketSent sent) {
            addBounded(packets, new Sent(sent, ++count), MAX_PACKETS);
        } else if (event instanceof TraceEvent.PacketDropped dropped
                && (dropped.reason() == Counter.DROP_BY_RULE || dropped.reason() == Counter.DROP_PORT_DOWN)) {
            markLost(dropped.datagram());
        }
    }

    /** What closing the fabric causes is no part of the test. */
    synchronized void stop() {
        stopped = true;
    }

    synchronized long count() {
        return count;
    }

    synchronized boolean isEmpty() {
        return count == 0;
    }

    /** The packets after the first {@code skipped}. It fails if some are gone, as an assertion on the rest would mislead. */
    synchronized List<Sent> after(long skipped) {
        if (count - skipped > MAX_PACKETS) {
            throw new AssertionFailedError((count - skipped) + " packets were sent, and only the last " + MAX_PACKETS
                    + " are kept; call TestFabric.forgetPackets() before those that matter");
        }
        return packets.stream().filter(sent -> sent.number > skipped).toList();
    }

    /** A ladder has two sides, so it shows the devices of the last packet. */
    synchronized String ladder() {
        Flow last = packets.getLast().event.datagram().flow();
        List<IpAddress> ends = Stream.of(last.source(), last.destination())
                .sorted(Comparator.comparingLong(IpAddress::low))
                .toList();
        Ladder ladder = new Ladder(nameOf(ends.get(0)), nameOf(ends.get(1)), LADDER_ROWS);
        events.stream().filter(event -> staysBetween(event, ends)).forEach(ladder::onEvent);
        return ladder + (names.size() > 2 ? "packets of other devices are only in the capture\n" : "");
    }

    /** Writes each packet as it left, lost or not, and says which those are. */
    synchronized String save(Path file) throws IOException {
        try (CaptureWriter writer = CaptureWriter.create(file)) {
            for (Sent sent : packets) {
                writer.write(sent.event.timeNanos(), sent.event.datagram());
            }
        }
        return (count > packets.size() ? "the last " + packets.size() + " of " : "")
                + count
                + (count == 1 ? " packet" : " packets");
    }

    private String nameOf(IpAddress address) {
        return names.getOrDefault(address, address.toString());
    }

    private void markLost(Datagram datagram) {
        for (var newestFirst = packets.descendingIterator(); newestFirst.hasNext(); ) {
            Sent sent = newestFirst.next();
            if (!sent.lost && sent.event.datagram().isSamePacketAs(datagram)) {
                sent.lost = true;
                return;
            }
        }
    }

    /** No ladder shows these, and they would crowd out what it does. */
    private static boolean isDetail(TraceEvent event) {
        return event instanceof TraceEvent.StepTaken
                || event instanceof TraceEvent.SlotChanged
                || event instanceof TraceEvent.PacketReceived;
    }

    private static boolean staysBetween(TraceEvent event, List<IpAddress> ends) {
        Datagram datagram = event instanceof TraceEvent.PacketSent sent
                ? sent.datagram()
                : event instanceof TraceEvent.PacketDropped dropped ? dropped.datagram() : null;
        return datagram == null
                || (ends.contains(datagram.flow().source())
                        && ends.contains(datagram.flow().destination()));
    }

    private static <T> void addBounded(ArrayDeque<T> queue, T item, int bound) {
        if (queue.size() == bound) {
            queue.removeFirst();
        }
        queue.addLast(item);
    }
}
