package io.jrxe.bench.report;

enum Verdict {
    MET("met"),
    MISSED("**missed**"),
    REPORTED(""),
    NOT_MEASURED("**not measured**");

    final String markdown;

    Verdict(String markdown) {
        this.markdown = markdown;
    }

    static Verdict of(boolean met) {
        return met ? MET : MISSED;
    }
}
