package io.jrxe.wire;

/** Flush Extended Transport Header: what to flush, and how far. */
public final class FethView extends HeaderView {
    FethView() {}

    /** 0 for the range in the RETH, 1 for its whole region. */
    public int selectivity() {
        return buffer.getInt(offset) >> 4 & 3;
    }

    /** Bit 0 asks for global visibility, bit 1 for persistence. */
    public int placement() {
        return buffer.getInt(offset) & 0xF;
    }

    public void set(int selectivity, int placement) {
        buffer.putInt(offset, (selectivity & 3) << 4 | (placement & 0xF));
    }
}
