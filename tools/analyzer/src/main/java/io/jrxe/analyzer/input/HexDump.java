package io.jrxe.analyzer.input;

import io.jrxe.wire.capture.CaptureReader;
import io.jrxe.wire.capture.CapturedFrame;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Frames from a hex dump, as Wireshark, tcpdump, hexdump or a simulator prints one. */
final class HexDump {
    private static final int MAX_LENGTH = 64 << 20;

    /** Long enough that a repeated packet counts as a resend, and not as a mirror's copy. */
    private static final long ASSUMED_INTERVAL_NANOS = 1_000_000;

    private static final long NANOS_PER_DAY = 86_400_000_000_000L;

    /** The start of tcpdump's or tshark's line about a packet: a frame number or date, and then the time. */
    private static final Pattern TIME = Pattern.compile(
            "[>\\s\\uFEFF]*+(?:[\\d-]++\\s++)?(?:(\\d\\d):(\\d\\d):)?(\\d{1,10}+\\.\\d{3,9}+)(?:\\s|$)");

    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*+m");

    /** Wireshark shows what it has reassembled or decrypted after the frame, under a heading like this. */
    private static final Pattern DERIVED_DATA = Pattern.compile("(?!Frame |Packet )\\w.{0,80} \\(\\d+ bytes?\\):\\s*");

    private final ByteBuffer frame = ByteBuffer.allocate(CaptureReader.MAX_FRAME_LENGTH);
    private final List<CapturedFrame> frames = new ArrayList<>();
    private int taken;
    private int lineNumber;
    private boolean lacksTimes;
    private long statedNanos = -1;
    private long frameNanos;
    private boolean hasTimes;

    /** Keeps frames with times next to those before them, as when a paste lacks its first line. */
    private long skippedNanos;

    private boolean derived;
    private boolean afterText;
    private boolean repeating;
    private @Nullable HexLine previous;

    private HexDump() {}

    static HexDump read(InputStream in) throws IOException {
        byte[] text = in.readNBytes(MAX_LENGTH + 1);
        if (text.length > MAX_LENGTH) {
            throw new IOException("not a capture, or a hex dump of more than 64 MiB: convert that with text2pcap");
        }
        HexDump dump = new HexDump();
        for (Iterator<String> lines =
                        new String(text, StandardCharsets.UTF_8).lines().iterator();
                lines.hasNext(); ) {
            dump.accept(COLOUR.matcher(lines.next()).replaceAll("").replace('\u00A0', ' '));
        }
        dump.endFrame();
        if (dump.frames.stream().allMatch(each -> FirstHeader.of(each.buffer(), each.length()) == null)) {
            throw new IOException(
                    "not a capture: the content is neither pcap nor pcapng, nor a hex dump of packets that"
                            + " start with an Ethernet or IP header");
        }
        return dump;
    }

    @Nullable
    CapturedFrame next() {
        return taken < frames.size() ? frames.get(taken++) : null;
    }

    boolean lacksTimes() {
        return lacksTimes;
    }

    private void accept(String text) throws IOException {
        lineNumber++;
        Matcher time = TIME.matcher(text);
        boolean timed = time.lookingAt();
        HexLine line = timed ? null : HexLine.parse(text);
        if (timed) {
            statedNanos = nanos(time);
        }
        if (repeating && text.strip().matches("\\p{XDigit}{6,8}")) {
            line = new HexLine(text.strip(), new byte[0]); // hexdump's last line, which ends the repeats
        } else if (line != null && line.offset() == null && previous != null && previous.offset() != null) {
            line = null; // among lines with offsets, this is a last offset or a word that looks like hex
        }
        if (line == null) {
            repeating |= text.strip().equals("*");
            afterText = true;
            if (DERIVED_DATA.matcher(text).matches()) {
                endFrame();
                derived = true;
            }
            return;
        }
        if (startsFrame(line)) {
            endFrame();
        }
        if (frame.position() == 0 && !derived) {
            beginFrame();
        }
        if (line.offset() != null) {
            seek(line);
        }
        append(line.bytes());
        previous = line;
        afterText = false;
        repeating = false;
    }

    private static long nanos(Matcher time) {
        long minutes = time.group(1) == null ? 0 : Long.parseLong(time.group(1)) * 60 + Long.parseLong(time.group(2));
        return minutes * 60_000_000_000L
                + new BigDecimal(time.group(3)).movePointRight(9).longValue();
    }

    /** Without offsets, blank lines may part frames or merely lines, so the IP header's length has a say. */
    private boolean startsFrame(HexLine line) {
        if (line.offset() != null) {
            return line.startsAt(0);
        }
        FirstHeader current = FirstHeader.of(frame, frame.position());
        boolean whole =
                current != null && frame.position() >= FirstHeader.LONGEST && frame.position() >= current.frameLength();
        boolean fresh = FirstHeader.of(ByteBuffer.wrap(line.bytes()), line.bytes().length) != null;
        boolean tooShortToTell = frame.position() < FirstHeader.LONGEST && line.bytes().length <= frame.position();
        if (previous != null && line.bytes().length < Math.min(previous.bytes().length, FirstHeader.SHORTEST)) {
            return false; // only a frame's last line is short
        }
        return afterText ? fresh || whole || (current == null && !tooShortToTell) : fresh && (whole || current == null);
    }

    private void seek(HexLine line) throws IOException {
        while (repeating && previous != null && previous.bytes().length > 0 && !line.startsAt(frame.position())) {
            append(previous.bytes());
        }
        if (!line.startsAt(frame.position())) {
            throw new IOException("line " + lineNumber + " of the hex dump has the offset " + line.offset() + " where "
                    + Integer.toHexString(frame.position()) + " is due: a line is missing or cut");
        }
    }

    private void append(byte[] bytes) throws IOException {
        if (bytes.length > frame.remaining()) {
            throw new IOException("line " + lineNumber + " of the hex dump makes a frame of more than 1 MiB");
        }
        frame.put(bytes);
    }

    private void beginFrame() {
        if (statedNanos < 0) {
            lacksTimes = true;
            frameNanos += frames.isEmpty() ? 0 : ASSUMED_INTERVAL_NANOS;
        } else {
            if (lacksTimes && !hasTimes) {
                skippedNanos = statedNanos - frameNanos - ASSUMED_INTERVAL_NANOS;
            }
            hasTimes = true;
            boolean pastMidnight = frameNanos < 2 * NANOS_PER_DAY && frameNanos - statedNanos > NANOS_PER_DAY / 2;
            frameNanos = statedNanos + (pastMidnight ? NANOS_PER_DAY : 0);
        }
        statedNanos = -1;
    }

    private void endFrame() {
        int length = frame.position();
        if (length == 0) {
            return;
        }
        if (!derived && length >= FirstHeader.SHORTEST) {
            FirstHeader header = FirstHeader.of(frame, length);
            ByteBuffer bytes = ByteBuffer.allocate(length).put(0, frame, 0, length);
            int linkType = header == null ? FirstHeader.ETHERNET : header.linkType();
            int original = header == null ? length : Math.max(length, header.frameLength());
            frames.add(new CapturedFrame(frameNanos - skippedNanos, linkType, 0, bytes, 0, length, original));
        }
        derived = false;
        frame.clear();
    }
}
