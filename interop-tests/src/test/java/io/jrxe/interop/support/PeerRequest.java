package io.jrxe.interop.support;

import java.util.HashMap;
import java.util.Map;

/** One line of {@code rc-peer.py}'s protocol. Reading an argument uses it up, so that a misspelt one is noticed. */
final class PeerRequest {
    private final String verb;
    private final Map<String, String> unused = new HashMap<>();

    PeerRequest(String line) {
        String[] words = line.strip().split(" +", -1);
        verb = words[0];
        for (int i = 1; i < words.length; i++) {
            String[] nameAndValue = words[i].split("=", 2);
            unused.put(nameAndValue[0], nameAndValue[1]);
        }
    }

    String verb() {
        return verb;
    }

    boolean has(String name) {
        return unused.containsKey(name);
    }

    String text(String name) {
        if (!has(name)) {
            throw new IllegalArgumentException(verb + " needs " + name);
        }
        return unused.remove(name);
    }

    long number(String name) {
        String text = text(name);
        return text.startsWith("0x") ? Long.parseUnsignedLong(text.substring(2), 16) : Long.parseUnsignedLong(text);
    }

    int integer(String name) {
        return (int) number(name);
    }

    int integer(String name, int otherwise) {
        return has(name) ? integer(name) : otherwise;
    }

    void requireAllUsed() {
        if (!unused.isEmpty()) {
            throw new IllegalArgumentException(verb + " does not take " + unused.keySet());
        }
    }
}
