package io.jrxe.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One-line statements about the product, grouped by subject, and their record in {@code src/test/compatibility}. There,
 * facts are indented beneath their subject, and what follows a {@code #} is a remark that is not compared.
 */
final class Facts {
    static final Path RECORDS = Path.of("src/test/compatibility");

    private static final String INDENT = "  ";
    private static final String REMARK = "  # ";

    /** For each subject, its facts with their remarks. */
    private final Map<String, Map<String, String>> subjects = new TreeMap<>();

    static Facts read(String record) throws IOException {
        Facts facts = new Facts();
        String subject = "";
        for (String line : Files.readAllLines(file(record))) {
            String text = line.split(REMARK, 2)[0].strip();
            if (!line.startsWith(INDENT)) {
                subject = text;
            } else if (!text.isEmpty()) {
                facts.add(subject, text);
            }
        }
        assertThat(facts.subjects).as("the facts in %s", file(record)).isNotEmpty();
        return facts;
    }

    /** Whether {@code -Djrxe.record} asks for this record to be written anew. */
    private static boolean isRecording(String record) {
        return List.of(System.getProperty("jrxe.record", "").split(",")).contains(record);
    }

    void add(String subject, String fact) {
        add(subject, fact, "");
    }

    void add(String subject, String fact, String remark) {
        subjects.computeIfAbsent(subject, absent -> new TreeMap<>()).put(fact, remark);
    }

    /** Every fact with its subject before it. */
    private List<String> sentences() {
        List<String> sentences = new ArrayList<>();
        subjects.forEach((subject, facts) -> facts.keySet().forEach(fact -> sentences.add(subject + ": " + fact)));
        return sentences;
    }

    /** These facts, but for those of the other. */
    List<String> without(Facts other) {
        List<String> rest = sentences();
        rest.removeAll(new HashSet<>(other.sentences()));
        return rest;
    }

    /** Fails unless every fact of the record is among these. More may have come since. */
    void assertKeeps(String record) throws IOException {
        writeIfAsked(record);
        assertThat(read(record).without(this))
                .as("what %s has from the release, and no longer holds", file(record))
                .isEmpty();
    }

    void writeIfAsked(String record) throws IOException {
        if (!isRecording(record)) {
            return;
        }
        List<String> lines = new ArrayList<>();
        subjects.forEach((subject, facts) -> {
            lines.add(subject);
            facts.forEach((fact, remark) -> lines.add(INDENT + fact + (remark.isEmpty() ? "" : REMARK + remark)));
        });
        Files.write(file(record), lines);
    }

    private static Path file(String record) {
        return RECORDS.resolve(record + ".txt");
    }
}
