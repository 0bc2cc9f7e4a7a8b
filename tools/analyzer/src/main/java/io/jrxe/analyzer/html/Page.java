package io.jrxe.analyzer.html;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Objects;

/**
 * The frame of a page: styles, script and a panel that shows the fields of a clicked {@link Ladder} arrow. A link with
 * {@code data-arrows}, a list of arrow ids, highlights those arrows. The page may load nothing and run no other script.
 */
public final class Page {
    private Page() {}

    public static String render(String title, Html body) throws IOException {
        String script = resource("page.js");
        return new Html()
                .add("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">")
                .add(
                        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'\">",
                        digest(script))
                .add(
                        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>{}</title>\n",
                        title)
                .add("<style>" + resource("page.css") + resource("ladder.css") + "</style></head>\n<body><main>")
                .add(body)
                .add(
                        "</main><aside id=\"fields\" aria-live=\"polite\"><p class=\"quiet\">Click a packet to see its fields.</p></aside>\n")
                .add("<script>" + script + "</script></body></html>\n")
                .toString();
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream(name), name)) {
            // A browser normalises line ends before it compares a script's digest.
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r\n", "\n");
        }
    }

    private static String digest(String script) {
        try {
            return Base64.getEncoder()
                    .encodeToString(
                            MessageDigest.getInstance("SHA-256").digest(script.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
