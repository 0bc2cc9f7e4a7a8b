package io.jrxe.analyzer.finding;

import java.util.Locale;

/** How much a finding matters, from least to most. */
public enum Severity {
    /** Healthy traffic may show this. */
    NOTE,
    /** The transport coped, or the capture cannot show that it did not. */
    WARNING,
    /** The application saw a failure, or will. */
    ERROR;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
