package io.jrxe.properties.world;

/**
 * The switches under a world. A is in the first rack and B in the last, and three bystanders are spread over them.
 *
 * @param spines each is joined to every rack; with none, the racks form a line
 * @param priority that of the world's own QPs
 */
public record Network(
        int racks, int spines, int uplinkGigabits, int bufferKibibytes, Pfc pfc, Congestion congestion, int priority) {
    public static final int BYSTANDERS = 3;

    /** Which priorities are lossless. */
    public enum Pfc {
        NONE,
        PRIORITY_3,
        ALL
    }

    public enum Congestion {
        UNMARKED,
        MARKED,
        DCQCN
    }

    /** Capable of ECN. */
    public static int trafficClass(int priority) {
        return priority << 5 | 2;
    }

    public boolean isLossless(int wanted) {
        return pfc == Pfc.ALL || (pfc == Pfc.PRIORITY_3 && wanted == 3);
    }
}
