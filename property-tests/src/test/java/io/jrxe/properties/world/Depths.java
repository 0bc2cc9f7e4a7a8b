package io.jrxe.properties.world;

/** One QP's {@code max_dest_rd_atomic} and {@code max_rd_atomic}. Nothing ties one to the other. */
public record Depths(int ird, int ord) {
    @Override
    public String toString() {
        return "IRD " + ird + ", ORD " + ord;
    }
}
