package io.jrxe.analyzer.output;

import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.input.Capture;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.input.Frames;
import io.jrxe.text.Words;
import io.jrxe.wire.capture.CapturedFrame;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Carries findings over to Wireshark, as display filters and as comments in a copy of the capture. */
public final class Annotation {
    private static final String APPLICATION = "jrxe analyze --annotate";

    /** With these, a frame's comments stay within the block size that readers accept. */
    private static final int MAX_COMMENTS_PER_FRAME = 8;

    private static final int MAX_COMMENT_LENGTH = 2000;

    private Annotation() {}

    /** Whether a file that starts so is such a copy. */
    public static boolean wrote(byte[] head) {
        return Extract.holds(head, 0, PcapngWriter.header(APPLICATION));
    }

    /** The filter that shows a finding's frames, or null if only the other end's capture has them. */
    public static @Nullable String displayFilter(Finding finding) {
        return finding.frames().isEmpty()
                ? null
                : finding.frames().stream()
                        .map(String::valueOf)
                        .collect(Collectors.joining(", ", "frame.number in {", "}"));
    }

    /** Copies every frame, so that the numbers stay the same, and returns how many got a comment. */
    public static int write(Capture capture, List<Finding> findings, Path file) throws IOException {
        Map<Long, List<String>> comments = comments(findings);
        try (Frames frames = capture.open();
                OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 65_536)) {
            PcapngWriter writer = new PcapngWriter(out, APPLICATION);
            long number = 0;
            for (CapturedFrame frame = frames.next(); frame != null; frame = frames.next()) {
                writer.write(frame, comments.getOrDefault(++number, List.of()));
            }
        } catch (IOException e) {
            throw FileSeries.explain(file, e);
        }
        return comments.size();
    }

    private static Map<Long, List<String>> comments(List<Finding> findings) {
        Map<Long, List<String>> comments = new HashMap<>();
        for (int id = 1; id <= findings.size(); id++) {
            Finding finding = findings.get(id - 1);
            String heading = "jrxe finding " + id + ": " + finding.severity() + " " + finding.code() + ". ";
            String text = heading + finding.summary() + " Effect: " + finding.effect() + " Advice: " + finding.advice();
            for (long frame : finding.frames()) {
                List<String> here = comments.computeIfAbsent(frame, unused -> new ArrayList<>());
                if (here.size() < MAX_COMMENTS_PER_FRAME) {
                    here.add(Words.printable(text.substring(0, Math.min(text.length(), MAX_COMMENT_LENGTH))));
                }
                text = heading + "Frame " + finding.frames().get(0) + " has the explanation.";
            }
        }
        return comments;
    }
}
