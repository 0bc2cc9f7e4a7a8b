package io.jrxe.analyzer.input;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One line of a hex dump.
 *
 * @param offset the digits before the bytes, if the line has them
 */
@SuppressWarnings("ArrayRecordComponent") // lines are never compared
record HexLine(@Nullable String offset, byte[] bytes) {
    /** An offset ends in a colon, or is longer than the bytes after it. */
    private static final Pattern OFFSET = Pattern.compile(
            "(?:0x)?(\\p{XDigit}{1,8}+)(?::\\s++(?=\\p{XDigit}{2})|(?<=\\p{XDigit}{3})\\s++(?=\\p{XDigit}{2}(?:\\s|$)))");

    private static final Pattern GROUP = Pattern.compile("\\G\\s*+(?:0[xX])?(\\p{XDigit}++)(?=\\s|$)");

    /** What a mail's quotation puts before a line, and what a program's array or string puts around its bytes. */
    private static final Pattern QUOTATION = Pattern.compile("^[>\\s\\uFEFF]++");

    private static final Pattern SOURCE_CODE = Pattern.compile("/\\*.*|//.*|\\\\x|[,\"\\\\};]");

    /** Wider than any dump that has a column of text. */
    private static final int MAX_BYTES_BEFORE_TEXT = 64;

    /** Null for a line of other text. */
    static @Nullable HexLine parse(String text) {
        String line = QUOTATION.matcher(text).replaceFirst("");
        Matcher start = OFFSET.matcher(line);
        String offset = start.lookingAt() ? start.group(1) : null;
        String rest = offset != null
                ? line.substring(start.end())
                : SOURCE_CODE.matcher(line).replaceAll(" ");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int end = 0;
        for (Matcher group = GROUP.matcher(rest); group.find() && group.group(1).length() % 2 == 0; ) {
            bytes.writeBytes(HexFormat.of().parseHex(group.group(1)));
            end = group.end();
            if (bytes.size() <= MAX_BYTES_BEFORE_TEXT && rest.startsWith("  ", end) && spells(bytes, rest, end)) {
                return new HexLine(offset, bytes.toByteArray());
            }
        }
        boolean onlyBytes = rest.substring(end).isBlank();
        return bytes.size() > 0 && (offset != null || onlyBytes) ? new HexLine(offset, bytes.toByteArray()) : null;
    }

    /** Whether the rest of a line is the bytes as text, which may itself look like hex. */
    private static boolean spells(ByteArrayOutputStream bytes, String line, int from) {
        StringBuilder expected = new StringBuilder();
        for (byte each : bytes.toByteArray()) {
            expected.append((char) (each & 0xFF));
        }
        return !line.substring(from).isBlank()
                && lettersAndDigits(line.substring(from)).equals(lettersAndDigits(expected.toString()));
    }

    private static String lettersAndDigits(String text) {
        return text.replaceAll("\\P{Alnum}", "");
    }

    /** Whether the offset is this one, in hex or in decimal. */
    boolean startsAt(int position) {
        return offset != null
                && (Long.parseLong(offset, 16) == position
                        || offset.replaceFirst("^0+", "").equals(String.valueOf(position)));
    }
}
