package io.jrxe.analyzer.replay;

import io.jrxe.analyzer.finding.Finding;
import io.jrxe.wire.Opcode;

/** A script as it is being written. */
final class ScriptText {
    static final String MARK = "# Made by jrxe analyze --to-script";

    private final StringBuilder text = new StringBuilder();

    ScriptText(Finding finding, String title) {
        line("title " + title);
        line(MARK + " from the finding " + finding.code() + ".");
        line("# It has the capture's operations and timers, and none of its data, keys or addresses.");
    }

    static String name(Opcode opcode) {
        return opcode.name().replaceFirst("^X?RC_", "").replace("RDMA_", "");
    }

    ScriptText line(String statement) {
        text.append(statement.strip()).append('\n');
        return this;
    }

    /** Starts a paragraph. */
    ScriptText say(String comment) {
        return line("").line("# " + comment);
    }

    /** Lines that differ in nothing become one with a count. */
    ScriptText counted(Iterable<String> statements) {
        String previous = "";
        int count = 0;
        for (String statement : statements) {
            if (!statement.equals(previous)) {
                flush(previous, count);
                count = 0;
            }
            previous = statement;
            count++;
        }
        flush(previous, count);
        return this;
    }

    private void flush(String statement, int count) {
        if (count > 0) {
            line(statement + (count > 1 ? " count=" + count : ""));
        }
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
