package io.jrxe.engine.trace;

import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.PacketText;
import io.jrxe.wire.ladder.Row;
import io.jrxe.wire.ladder.TextLadder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Draws what two devices do as a ladder diagram, in 80 columns of ASCII. Add it as a listener to their fabric or to each
 * of them. It keeps only its newest rows, and is thread-safe.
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

    private final List<String> devices;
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
        if (maxRows < 1) {
            throw new IllegalArgumentException("maxRows " + maxRows + " is below 1");
        }
        this.devices = List.of(leftDevice, rightDevice);
        this.capacity = maxRows;
    }

    @Override
    public synchronized void onEvent(TraceEvent event) {
        if (!devices.contains(event.device())) {
            return;
        }
        if (event instanceof TraceEvent.PacketSent sent) {
            onSent(sent);
        } else if (event instanceof TraceEvent.PacketDropped dropped) {
            onDropped(dropped);
        } else if (event instanceof TraceEvent.Completed completed) {
            WorkCompletion completion = completed.completion();
            note(event, completion.opcode() + " wr_id=" + completion.wrId() + " completes: " + completion.status());
        } else if (event instanceof TraceEvent.FaultInjected fault) {
            if (!fault.rule().startsWith("drop") && !fault.rule().startsWith("partition")) {
                note(event, "fault: " + fault.rule());
            }
        } else if ((event instanceof TraceEvent.TimerChanged timer
                        && timer.change() == TraceEvent.TimerChanged.Change.EXPIRED)
                || (event instanceof TraceEvent.StateChanged change && change.to() == QpState.ERR)) {
            note(event, event.describe());
        }
    }

    /** The heading and the rows so far, each ending in a newline. */
    @Override
    public synchronized String toString() {
        TextLadder ladder = new TextLadder(devices, MARGIN_WIDTH, GAP, LANE_WIDTH, Ladder::cut);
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
        add(new Entry(new Row.Arrow("", from, 1 - from, label, margin(sent), Row.Style.REQUEST, false), packet));
    }

    private void onDropped(TraceEvent.PacketDropped dropped) {
        Datagram packet = dropped.datagram();
        if (dropped.reason() != Counter.DROP_BY_RULE || !markLost(packet)) {
            String which = packet.isWellFormed() ? "psn=" + packet.view().bth().psn() : "a packet";
            String reason =
                    dropped.reason().toString().replaceFirst("^drop_", "").replace('_', ' ');
            note(dropped, "drops " + which + ": " + reason);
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

    private static String margin(TraceEvent event) {
        return TextLadder.microseconds(event.timeNanos());
    }

    private static List<String> cut(String text, int width) {
        String plain = text.replaceAll("[\\p{Cc}\\p{Cf}]", "?");
        return List.of(plain.length() <= width ? plain : plain.substring(0, width - 3) + "...");
    }
}
