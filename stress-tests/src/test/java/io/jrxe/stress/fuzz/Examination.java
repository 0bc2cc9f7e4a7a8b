package io.jrxe.stress.fuzz;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.decode.Decoder;
import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.PacketFields;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.html.ReportPage;
import io.jrxe.analyzer.output.JsonReport;
import io.jrxe.analyzer.output.TextReport;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.text.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;

/** What {@code jrxe decode} and {@code jrxe analyze} do with a file, in each of their formats. */
final class Examination {
    private Examination() {}

    static void decode(Frozen capture) throws IOException {
        Json json = new Json(Writer.nullWriter());
        try (Decoder decoder = new Decoder(capture, Selection.ALL, tally -> {})) {
            for (Event event = decoder.next(); event != null; event = decoder.next()) {
                if (event instanceof Packet packet) {
                    Oracle.requirePrintable(EventText.line(packet));
                    json.line(PacketFields.of(packet));
                } else if (event instanceof Pause pause) {
                    Oracle.requirePrintable(EventText.line(pause));
                    json.line(PacketFields.of(pause));
                }
            }
            Oracle.requireEqual((long) capture.frames().size(), decoder.tally().frames(), "every frame is read");
        }
    }

    /** The other end may be null. */
    static void analyze(Frozen capture, Frozen otherEnd) throws IOException {
        Analysis analysis = new Analysis(capture, otherEnd, Selection.ALL, true, tally -> {});
        Report report = analysis.run();
        long frames = capture.frames().size();
        Oracle.requireEqual(frames, report.frames(), "every frame is counted");
        for (Finding finding : report.findings()) {
            Oracle.require(
                    finding.frames().stream().allMatch(frame -> frame >= 1 && frame <= frames),
                    "a finding cites frames that exist",
                    finding);
        }
        StringWriter text = new StringWriter();
        TextReport.write(report, text);
        JsonReport.write(report, true, text);
        Oracle.requirePrintable(text.toString());
        String all = text + ReportPage.render(analysis, report);
        Oracle.require(!all.contains("NaN") && !all.contains("Infinity"), "every figure is a number", text);
    }
}
