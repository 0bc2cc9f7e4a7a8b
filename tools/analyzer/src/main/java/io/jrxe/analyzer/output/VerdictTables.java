package io.jrxe.analyzer.output;

import io.jrxe.analyzer.summary.Verdict;
import io.jrxe.text.Words;
import java.util.List;
import java.util.stream.Stream;

/** The ranked flows and hosts as rows of text, each table with its heading first. */
public final class VerdictTables {
    public static final String CONNECTION = "Conn";
    public static final String FINDING = "Finding";

    private VerdictTables() {}

    public static List<List<String>> flows(Verdict verdict, int most) {
        return table(
                List.of(CONNECTION, "From", "To", "Goodput", "Resent", "Marks", FINDING, "Time went to"),
                verdict.flows().stream()
                        .limit(most)
                        .map(row -> List.of(
                                String.valueOf(row.connection()),
                                row.from(),
                                row.to(),
                                row.goodput() > 0 ? Words.rate(row.goodput()) : "-",
                                number(row.resends()),
                                number(row.marks()),
                                number(row.finding()),
                                row.time().describe())));
    }

    public static List<List<String>> hosts(Verdict verdict, int most) {
        return table(
                List.of("Host", "Flows", "Bytes sent", "Bytes received", "Resent", "Marks", "Time lost", FINDING),
                verdict.hosts().stream()
                        .limit(most)
                        .map(row -> List.of(
                                row.address(),
                                number(row.flows()),
                                number(row.sentBytes()),
                                number(row.receivedBytes()),
                                number(row.resends()),
                                number(row.marks()),
                                row.lostNanos() > 0 ? Words.time(row.lostNanos()) : "-",
                                number(row.finding()))));
    }

    private static List<List<String>> table(List<String> heading, Stream<List<String>> rows) {
        return Stream.concat(Stream.of(heading), rows).toList();
    }

    private static String number(long value) {
        return value == 0 ? "-" : String.valueOf(value);
    }
}
