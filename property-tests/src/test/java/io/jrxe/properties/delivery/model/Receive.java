package io.jrxe.properties.delivery.model;

import static io.jrxe.properties.model.Promise.MEMORY_IS_ALLOWED;
import static io.jrxe.properties.model.Promise.ONLY_GRANTED_RANGES_CHANGE;

import io.jrxe.properties.model.Area;
import java.nio.ByteBuffer;

/** A posted receive, with the bytes that its memory must hold. */
public record Receive(long id, Area area, ByteBuffer due) {
    public Receive(long id, Area area) {
        this(id, area, ByteBuffer.wrap(area.before()));
    }

    public void check() {
        ONLY_GRANTED_RANGES_CHANGE.require(
                area.guardsAreIntact(), "bytes between the entries of receive %d changed", id);
        int at = due.mismatch(ByteBuffer.wrap(area.now()));
        MEMORY_IS_ALLOWED.require(at < 0, "byte %d of receive %d is wrong", at, id);
    }
}
