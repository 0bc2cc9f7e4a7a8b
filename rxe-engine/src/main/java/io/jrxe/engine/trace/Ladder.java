package io.jrxe.engine.trace;

import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.PacketText;
import io.jrxe.wire.ladder.Row;
import io.jrxe.wire.ladder.TextLadder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Draws what devices do as a ladder diagram in ASCII, which for two of them has 80 columns. Add it as a listener to their
 * fabric or to each of them. It keeps only its newest rows, and is thread-safe.
 *
 * <pre>
 *    time us   rxe0                                                        rxe1
 *      0.000     |--- SEND_ONLY psn=7 5 B ---------------------------------&gt;|
 *      1.007     |&lt;---------------------------------------------- ACK psn=7 ---|
 * </pre>
 */
public final class Ladder implements TraceListener {
    private static final int MARGIN_WIDTH = 12;
    private static final int GAP = 2;
    private static final int LANE_WIDTH = 64;
    private static final int NARROW_LANE_WIDTH = 46;

    private final List<String> devices;
    private final Map<IpAddress, Integer> rails = new HashMap<>();
    private final int capacity;
    private final ArrayDeque<Entry> entries = new ArrayDeque<>();
    private long omitted;

    /** {@code underWay} is the packet of an arrow, until it is known to be lost. */
    private static final class Entry {
        Row row;

        @Nullable
        Datagram underWay;

        Entry(Row row, @Nullable Datagram underWay) {
            this.row = row;
            this.underWay = underWay;
        }
    }

    /** Events of devices with other names are left out. */
    public Ladder(String leftDevice, String rightDevice, int maxRows) {
        this(List.of(leftDevice, rightDevice), maxRows);
    }

    /** Two or more devices by name, from left to right in the map's order. Their addresses show where packets go. */
    public Ladder(Map<String, IpAddress> devices, int maxRows) {
        this(List.copyOf(devices.keySet()), maxRows);
        devices.forEach((name, address) -> rails.put(address, this.devices.indexOf(name)));
    }

    private Ladder(List<String> devices, int maxRows) {
        if (devices.size() < 2) {
            throw new IllegalArgumentException("a ladder needs two devices or more");
        }
        if (maxRows < 1) {
            throw new IllegalArgumentException("maxRows " + maxRows + " is below 1");
        }
        this.devices = devices;
        this.capacity = maxRows;
    }

    @Override
    public synchronized void onEvent(TraceEvent event) {
        if (event instanceof TraceEvent.NetworkChanged) {
            remark(event.device() + " " + event.describe() + " at " + margin(event) + " us");
            return;
        }
        if (!devices.contains(event.device())) {
            return;
        }
        if (event instanceof TraceEvent.PacketSent sent) {
            onSent(sent);
        } else if (event instanceof TraceEvent.PacketDropped dropped) {
            onDropped(dropped);
        } else if (event instanceof TraceEvent.LostInNetwork lost) {
            markLost(lost.datagram());
            note(event, which(lost.datagram()) + " " + lost.describe());
        } else if (event instanceof TraceEvent.Completed completed) {
            WorkCompletion completion = completed.completion();
            note(event, completion.opcode() + " wr_id=" + completion.wrId() + " completes: " + completion.status());
        } else if (event instanceof TraceEvent.FaultInjected fault) {
            if (!fault.rule().startsWith("drop") && !fault.rule().startsWith("partition")) {
                note(event, "fault: " + fault.rule());
            }
        } else if (event instanceof TraceEvent.PauseChanged
                || (event instanceof TraceEvent.TimerChanged timer
                        && timer.change() == TraceEvent.TimerChanged.Change.EXPIRED)
                || (event instanceof TraceEvent.StateChanged change && change.to() == QpState.ERR)) {
            note(event, event.describe());
        }
    }

    /** Adds a row of words across the ladder. */
    public synchronized void remark(String text) {
        add(new Entry(new Row.Remark(text), null));
    }

    /** The heading and the rows so far, each ending in a newline. */
    @Override
    public synchronized String toString() {
        TextLadder ladder = devices.size() == 2
                ? new TextLadder(devices, MARGIN_WIDTH, GAP, LANE_WIDTH, Ladder::cut)
                : new TextLadder(devices, MARGIN_WIDTH, GAP, NARROW_LANE_WIDTH, Ladder::wrap);
        List<String> lines = new ArrayList<>(List.of(ladder.heading("time us")));
        if (omitted > 0) {
            lines.addAll(ladder.lines(new Row.Remark(omitted + " earlier rows")));
        }
        entries.forEach(entry -> lines.addAll(ladder.lines(entry.row)));
        return String.join("\n", lines) + "\n";
    }

    /** Forgets the rows so far. */
    public synchronized void clear() {
        entries.clear();
        omitted = 0;
    }

    private void onSent(TraceEvent.PacketSent sent) {
        Datagram packet = sent.datagram();
        if (!packet.isWellFormed()) {
            note(sent, "sends a " + packet);
            return;
        }
        int from = devices.indexOf(sent.device());
        String label = PacketText.brief(packet.view());
        int to = rails.isEmpty() ? 1 - from : rails.getOrDefault(packet.flow().destination(), from);
        if (to == from) {
            note(sent, label + " to " + packet.flow().destination());
        } else {
            add(new Entry(new Row.Arrow("", from, to, label, margin(sent), Row.Style.REQUEST, false), packet));
        }
    }

    private void onDropped(TraceEvent.PacketDropped dropped) {
        Datagram packet = dropped.datagram();
        if (dropped.reason() != Counter.DROP_IN_NETWORK
                && (dropped.reason() != Counter.DROP_BY_RULE || !markLost(packet))) {
            String reason =
                    dropped.reason().toString().replaceFirst("^drop_", "").replace('_', ' ');
            note(dropped, "drops " + which(packet) + ": " + reason);
        }
    }

    private boolean markLost(Datagram packet) {
        for (Iterator<Entry> newestFirst = entries.descendingIterator(); newestFirst.hasNext(); ) {
            Entry entry = newestFirst.next();
            if (entry.underWay != null && entry.underWay.isSamePacketAs(packet)) {
                entry.row = ((Row.Arrow) entry.row).asLost();
                entry.underWay = null;
                return true;
            }
        }
        return false;
    }

    private void note(TraceEvent event, String text) {
        add(new Entry(new Row.Note(devices.indexOf(event.device()), text, margin(event), Row.Tone.INNER), null));
    }

    private void add(Entry entry) {
        if (entries.size() == capacity) {
            entries.removeFirst();
            omitted++;
        }
        entries.addLast(entry);
    }

    private static String which(Datagram packet) {
        return packet.isWellFormed() ? "psn=" + packet.view().bth().psn() : "a packet";
    }

    /** Narrow lanes would cut too much, so what does not fit goes on below. */
    private static List<String> wrap(String text, int width) {
        int space = text.length() > width ? text.lastIndexOf(' ', width) : -1;
        return space <= 0
                ? cut(text, width)
                : Stream.concat(
                                cut(text.substring(0, space), width).stream(),
                                wrap(text.substring(space + 1), width).stream())
                        .toList();
    }

    private static String margin(TraceEvent event) {
        return TextLadder.microseconds(event.timeNanos());
    }

    private static List<String> cut(String text, int width) {
        String plain = text.replaceAll("[\\p{Cc}\\p{Cf}]", "?");
        return List.of(plain.length() <= width ? plain : plain.substring(0, width - 3) + "...");
    }
}
