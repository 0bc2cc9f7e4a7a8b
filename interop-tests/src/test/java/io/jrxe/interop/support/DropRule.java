package io.jrxe.interop.support;

import io.jrxe.wire.Opcode;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An nftables rule on the lab's bridge. Its matches are nft expressions; the static methods make the usual ones. */
public final class DropRule {
    private static final Pattern COUNTER = Pattern.compile("counter packets (\\d+)");

    /** Counts the packets that passed the earlier matches, from 0. */
    private static final String INDEX = "numgen inc mod 1000000000";

    /** The host side is the bridge itself, so its packets are never forwarded. */
    public enum Direction {
        HOST_TO_GUEST("output"),
        GUEST_TO_HOST("input");

        private final String hook;

        Direction(String hook) {
            this.hook = hook;
        }
    }

    private final KernelLab lab;
    private final String table = "bridge loss-" + UUID.randomUUID();

    DropRule(KernelLab lab, Direction direction, List<String> matches) {
        this.lab = lab;
        nft("table %s { chain c { type filter hook %s priority 0; udp dport 4791 %s counter drop; }; }"
                .formatted(table, direction.hook, String.join(" ", matches)));
    }

    public static String opcode(Opcode opcode) {
        return "@th,64,8 " + opcode.code();
    }

    /** A CM message, by its MAD's attribute ID. */
    public static String cmMessage(int attributeId) {
        return opcode(Opcode.UD_SEND_ONLY) + " @th,352,16 " + attributeId;
    }

    public static String psn(int psn) {
        return "@th,136,24 " + psn;
    }

    /** The first few of the packets that passed the earlier matches. It lets a retransmission through. */
    public static String first(int count) {
        return INDEX + " < " + count;
    }

    /** All but the first of the packets that passed the earlier matches. */
    public static String repeats() {
        return INDEX + " > 0";
    }

    /** Packets n, 2n, 3n and so on, counting from 1 those that passed the earlier matches. */
    public static String every(int n) {
        return "numgen inc mod " + n + " == " + (n - 1);
    }

    /** How many packets the rule has dropped. */
    public long dropped() {
        String listing = nft("list table " + table);
        Matcher counter = COUNTER.matcher(listing);
        if (!counter.find()) {
            throw new AssertionError("no counter in " + listing);
        }
        return Long.parseLong(counter.group(1));
    }

    /** Ends the rule, and its count, before the end of the test does. */
    public void lift() {
        nft("delete table " + table);
    }

    private String nft(String command) {
        return lab.host("nft", command).output();
    }
}
