package io.jrxe.cli.manual;

import io.jrxe.cli.support.CommandException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;

/** What the responder's region must hold, as far as this run has written or read it. */
final class RemoteImage {
    private static final int PAGE_BYTES = 4096;

    private final Map<Long, Page> pages = new LinkedHashMap<>();

    private static final class Page {
        final byte[] bytes = new byte[PAGE_BYTES];
        final BitSet known = new BitSet(PAGE_BYTES);
    }

    void store(long offset, ByteBuffer data) {
        for (int done = 0; done < data.limit(); ) {
            int at = Math.floorMod(offset + done, PAGE_BYTES);
            int count = Math.min(PAGE_BYTES - at, data.limit() - done);
            Page page = pages.computeIfAbsent(offset + done - at, unused -> new Page());
            data.get(done, page.bytes, at, count);
            page.known.set(at, at + count);
            done += count;
        }
    }

    /** Fails the command if a known byte differs, and otherwise returns how many were known. */
    int check(String what, long offset, ByteBuffer data) {
        int checked = 0;
        for (int done = 0; done < data.limit(); ) {
            int at = Math.floorMod(offset + done, PAGE_BYTES);
            int count = Math.min(PAGE_BYTES - at, data.limit() - done);
            Page page = pages.get(offset + done - at);
            for (int i = 0; page != null && i < count; i++) {
                if (page.known.get(at + i)) {
                    if (page.bytes[at + i] != data.get(done + i)) {
                        throw CommandException.failure(String.format(
                                "wrong data from %s: the byte at offset %d is 0x%02x, not 0x%02x",
                                what, offset + done + i, data.get(done + i), page.bytes[at + i]));
                    }
                    checked++;
                }
            }
            done += count;
        }
        return checked;
    }
}
