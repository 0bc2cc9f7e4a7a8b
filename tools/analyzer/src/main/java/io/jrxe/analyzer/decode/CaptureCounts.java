package io.jrxe.analyzer.decode;

import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Counts of what a capture held, including what could not be decoded. */
public final class CaptureCounts {
    private static final int MAX_LISTED = 8;

    long frames;
    long roceFrames;
    long bytes;
    long batches;
    long cutBeforeBth;
    long cutHeaders;
    long cutBatches;
    long runts;
    long fragments;
    long unsupportedFrames;
    long firstEpochNanos;
    long latestNanos;
    final OtherTraffic other = new OtherTraffic(this);
    private final Set<Integer> unsupportedLinkTypes = new TreeSet<>();

    public long frames() {
        return frames;
    }

    public long roceFrames() {
        return roceFrames;
    }

    public long bytes() {
        return bytes;
    }

    /** Frames that hold a segmentation offload batch of several packets. */
    public long batches() {
        return batches;
    }

    public long firstEpochNanos() {
        return firstEpochNanos;
    }

    /** The time of the latest frame of any kind, counted from the first. */
    public long latestNanos() {
        return latestNanos;
    }

    void unsupported(int linkType) {
        unsupportedFrames++;
        if (unsupportedLinkTypes.size() < MAX_LISTED) {
            unsupportedLinkTypes.add(linkType);
        }
    }

    String unsupportedText() {
        return "unsupported link type "
                + unsupportedLinkTypes.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }

    List<String> warnings() {
        List<String> lines = new ArrayList<>();
        String snap = ": capture with a snap length of 160 or more";
        add(lines, unsupportedFrames, "of " + unsupportedText() + " skipped");
        add(lines, cutBeforeBth, "cut before the end of the BTH" + snap);
        add(lines, cutHeaders, "cut inside the extension headers" + snap);
        add(
                lines,
                cutBatches,
                "with a segmentation offload (GSO) batch that the snap length hides: capture whole frames");
        add(lines, runts, "for the RoCE port too short to hold a BTH");
        add(lines, fragments, "for the RoCE port fragmented by IP, which RoCE devices drop: lower the path MTU");
        return lines;
    }

    private static void add(List<String> lines, long count, String what) {
        if (count > 0) {
            lines.add(Words.count(count, "frame") + " " + what);
        }
    }
}
