package io.jrxe.analyzer;

import io.jrxe.analyzer.connection.Observer;
import io.jrxe.analyzer.connection.Tracker;
import io.jrxe.analyzer.decode.CaptureCounts;
import io.jrxe.analyzer.decode.Decoder;
import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.fabric.Diagnosis;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Findings;
import io.jrxe.analyzer.input.Capture;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.stream.BothEnds;
import io.jrxe.analyzer.stream.Clocks;
import io.jrxe.analyzer.stream.Lookahead;
import io.jrxe.analyzer.stream.ReadAhead;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.analyzer.transport.state.AnalysisState;
import io.jrxe.analyzer.vantage.Distortions;
import io.jrxe.analyzer.vantage.Vantage;
import io.jrxe.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says what went wrong in a capture, in one streaming pass, or two if the first finds the capture distorted. It knows the wire formats and nothing of jrxe's engine, so
 * it can judge that engine's traffic too.
 *
 * @param otherEnd a capture of the same traffic at the link's other end; both must then be repeatable
 * @param listMessages whether the report lists each message as well as the totals
 */
public record Analysis(
        Capture capture,
        @Nullable Capture otherEnd,
        Selection selection,
        boolean listMessages,
        Consumer<CaptureCounts> progress) {

    public static Analysis of(Path file) {
        return new Analysis(FileSeries.of(file), null, Selection.ALL, false, tally -> {});
    }

    public Analysis withOtherEnd(Path file) {
        return new Analysis(capture, FileSeries.of(file), selection, listMessages, progress);
    }

    public Analysis withMessages() {
        return new Analysis(capture, otherEnd, selection, true, progress);
    }

    private static final Observer NOBODY = (packet, direction, resend, outstanding) -> {};

    /** What one pass found, and what was still wrong with the capture as it read it. */
    private record Pass(Report report, Distortions remaining) {}

    public Report run() throws IOException {
        return run(NOBODY);
    }

    /** Every run over the same capture tells its observer the same, so a second run can use the first one's report. */
    public Report run(Observer observer) throws IOException {
        if (!capture.isRepeatable() || otherEnd != null) {
            return pass(observer, Distortions.NONE).report;
        }
        Pass first = pass(NOBODY, Distortions.NONE);
        Distortions found = first.remaining.correctable();
        if (found.isEmpty() && observer.equals(NOBODY)) {
            return first.report;
        }
        return pass(observer, found).report;
    }

    private Pass pass(Observer observer, Distortions corrected) throws IOException {
        Clocks clocks = otherEnd == null ? null : Clocks.compare(capture, otherEnd, selection);
        try (Decoder decoder = new Decoder(capture, selection, progress);
                ReadAhead ahead = new ReadAhead(decoder);
                Decoder second = otherEnd == null || clocks == null
                        ? null
                        : new Decoder(otherEnd, selection.atAnyTime(), tally -> {})) {
            // Matching two ends asks each decoder how far it has come.
            Vantage vantage = new Vantage(capture.isRepeatable() && second == null ? ahead : decoder, corrected);
            BothEnds merged =
                    second == null || clocks == null ? null : new BothEnds(decoder, vantage, second, clocks, selection);
            Lookahead events = new Lookahead(merged == null ? vantage : merged);
            AnalysisState context = new AnalysisState(events, listMessages);
            Tracker tracker = new Tracker(context, selection, observer);
            for (Event event = events.next(); event != null; event = events.next()) {
                tracker.accept(event);
            }
            context.reach(Math.min(decoder.tally().latestNanos(), selection.toNanos()), decoder.cutShort());
            List<String> warnings = decoder.warnings();
            Report.OtherEnd other = null;
            String damage = decoder.damage();
            if (otherEnd != null && second != null && merged != null && clocks != null) {
                warnings.addAll(second.warnings());
                damage = damage != null ? damage : second.damage();
                other = new Report.OtherEnd(
                        otherEnd.name(), second.tally().frames(), clocks.offsetNanos(), merged.matched());
            } else if (otherEnd != null) {
                warnings.add(
                        otherEnd.name() + " has no packet in common with " + capture.name() + ", and was left out");
            }
            List<ConnectionSummary> connections = tracker.finish(warnings);
            Distortions remaining = vantage.remaining();
            Diagnosis diagnosis = diagnose(connections, context, corrected, remaining, warnings);
            return new Pass(
                    report(decoder.tally(), vantage.copies(), other, connections, diagnosis, context, warnings, damage),
                    remaining);
        }
    }

    private static Diagnosis diagnose(
            List<ConnectionSummary> connections,
            AnalysisState context,
            Distortions corrected,
            Distortions remaining,
            List<String> warnings) {
        List<Finding> findings = context.findings.finish(places(connections));

        warnings.addAll(corrected.warnings(true));
        warnings.addAll(remaining.warnings(false));
        return Diagnosis.of(
                connections,
                remaining.discount(corrected.discount(findings, connections, true), connections, false),
                context.surroundings,
                !corrected.skewsTime() && !remaining.skewsTime());
    }

    private Report report(
            CaptureCounts tally,
            long copies,
            Report.@Nullable OtherEnd other,
            List<ConnectionSummary> connections,
            Diagnosis diagnosis,
            AnalysisState context,
            List<String> warnings,
            @Nullable String damage) {
        Map<Integer, Findings.Place> places = places(connections);
        List<Message> messages = new ArrayList<>();
        for (Message message : context.messages()) {
            Findings.Place place = places.get(message.connection());
            if (place != null) {
                messages.add(message.placedAt(place));
            }
        }
        messages.sort(Comparator.comparingLong(Message::nanos));
        if (context.messagesOmitted()) {
            warnings.add("only " + AnalysisState.MAX_MESSAGES
                    + " messages are listed: narrow the capture with --address, --from and --to");
        }
        if (context.findings.omitted() > 0) {
            warnings.add(Words.count(context.findings.omitted(), "further finding")
                    + " left out: narrow the capture with --address");
        }
        if (connections.isEmpty() && tally.roceFrames() > 0 && !selection.equals(Selection.ALL)) {
            warnings.add("no connection matches the filters");
        }
        return new Report(
                capture.name(),
                tally.frames(),
                tally.roceFrames(),
                copies,
                tally.batches(),
                tally.firstEpochNanos(),
                tally.latestNanos(),
                other,
                connections,
                diagnosis.findings(),
                diagnosis.verdict(),
                messages,
                warnings,
                damage);
    }

    /** Where each direction that an {@link Observer} hears of ended up, by its serial number. */
    public static Map<Integer, Findings.Place> places(List<ConnectionSummary> connections) {
        Map<Integer, Findings.Place> places = new HashMap<>();
        for (int i = 0; i < connections.size(); i++) {
            for (int side = 0; side < 2; side++) {
                for (int serial : connections.get(i).directions().get(side).serials()) {
                    places.put(serial, new Findings.Place(i + 1, side));
                }
            }
        }
        return places;
    }
}
