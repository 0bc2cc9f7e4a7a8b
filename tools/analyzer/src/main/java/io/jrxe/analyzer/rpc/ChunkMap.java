package io.jrxe.analyzer.rpc;

import io.jrxe.analyzer.decode.RpcHeader.Segment;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The call that last offered each piece of a client's memory. A key may serve many calls, in turn or at once. */
final class ChunkMap {
    /** @param shared whether an unanswered call had offered the same memory, as Linux does for a chunk's padding */
    record Offer(Call call, Segment segment, boolean shared) {
        boolean covers(long address, long length) {
            long offset = address - segment.address();
            return offset >= 0 && offset <= segment.length() - length;
        }
    }

    private record Place(int key, long address) {
        static Place of(Segment segment) {
            return new Place(segment.key(), segment.address());
        }
    }

    private final NavigableMap<Place, Offer> offers =
            new TreeMap<>(Comparator.comparingInt(Place::key).thenComparing(Place::address, Long::compareUnsigned));

    void add(Call call) {
        for (Segment segment : call.header.segments()) {
            long end = segment.address() + segment.length();
            if (Long.compareUnsigned(segment.address(), end) < 0) {
                Map<Place, Offer> earlier = offers.subMap(Place.of(segment), new Place(segment.key(), end));
                boolean shared = earlier.values().stream().anyMatch(offer -> offer.shared || offer.call.reply == null);
                earlier.clear();
                offers.put(Place.of(segment), new Offer(call, segment, shared));
            }
        }
    }

    void remove(Call call) {
        for (Segment segment : call.header.segments()) {
            offers.computeIfPresent(Place.of(segment), (place, offer) -> offer.call == call ? null : offer);
        }
    }

    /** The segment with this key that starts at the address or next below it, or else next above it. */
    @Nullable
    Offer nearest(int key, long address) {
        Place place = new Place(key, address);
        Map.Entry<Place, Offer> entry = offers.floorEntry(place);
        if (entry == null || entry.getKey().key != key) {
            entry = offers.ceilingEntry(place);
        }
        return entry == null || entry.getKey().key != key ? null : entry.getValue();
    }
}
