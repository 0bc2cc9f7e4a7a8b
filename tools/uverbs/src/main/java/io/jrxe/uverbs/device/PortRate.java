package io.jrxe.uverbs.device;

import java.util.List;

/**
 * A port's rate in InfiniBand's terms, as Linux gives it for an Ethernet link.
 *
 * @param width {@code active_width}
 * @param speed {@code active_speed}
 * @param text as in sysfs
 */
public record PortRate(long mostMegabits, int width, int speed, String text) {
    /** The first is also that of a device without a cable. */
    private static final List<PortRate> RATES = List.of(
            new PortRate(1_000, 1, 1, "2.5 Gb/sec (1X SDR)"),
            new PortRate(10_000, 1, 8, "10 Gb/sec (1X FDR10)"),
            new PortRate(20_000, 2, 2, "20 Gb/sec (4X DDR)"),
            new PortRate(25_000, 1, 32, "25 Gb/sec (1X EDR)"),
            new PortRate(40_000, 2, 8, "40 Gb/sec (4X FDR10)"),
            new PortRate(50_000, 16, 32, "50 Gb/sec (2X EDR)"),
            new PortRate(100_000, 2, 32, "100 Gb/sec (4X EDR)"),
            new PortRate(200_000, 2, 64, "200 Gb/sec (4X HDR)"),
            new PortRate(Long.MAX_VALUE, 2, 128, "400 Gb/sec (4X NDR)"));

    public static PortRate of(NativeDevice device) {
        long megabits = device.labNic.map(LabNic::megabits).orElse(0L);
        return RATES.stream()
                .filter(rate -> megabits <= rate.mostMegabits)
                .findFirst()
                .orElseThrow();
    }
}
