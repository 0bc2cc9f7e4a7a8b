package io.jrxe.lab.file;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.congestion.Dcqcn;
import io.jrxe.engine.literal.Literals;
import io.jrxe.lab.file.Value.Fields;
import java.util.List;

/** A NIC's congestion control: "none", "dcqcn", or "dcqcn" as the key of its parameters. */
final class CongestionReader {
    private CongestionReader() {}

    static DeviceOptions read(DeviceOptions options, Value congestion) {
        if (congestion.isMapping()) {
            return options.congestionControl(dcqcn(congestion.fields("dcqcn").get("dcqcn")));
        }
        boolean wanted = congestion.choice(List.of("dcqcn", "none")).equals("dcqcn");
        return wanted ? options.congestionControl(Dcqcn.defaults()) : options;
    }

    private static Dcqcn dcqcn(Value parameters) {
        Fields keys = parameters.fields(
                "gain",
                "initial-alpha",
                "alpha-timer",
                "increase-timer",
                "byte-counter",
                "fast-recovery-steps",
                "additive-mbit",
                "hyper-mbit",
                "min-mbit",
                "cnp-interval",
                "cnp-dscp");
        Dcqcn dcqcn = Dcqcn.defaults();
        dcqcn = Parts.change(dcqcn, keys, "gain", (old, value) -> old.gain(fraction(value)));
        dcqcn = Parts.change(dcqcn, keys, "initial-alpha", (old, value) -> old.initialAlpha(fraction(value)));
        dcqcn = Parts.change(dcqcn, keys, "alpha-timer", (old, value) -> old.alphaTimer(value.time()));
        dcqcn = Parts.change(dcqcn, keys, "increase-timer", (old, value) -> old.increaseTimer(value.time()));
        dcqcn = Parts.change(dcqcn, keys, "byte-counter", (old, value) -> old.byteCounter(value.size()));
        dcqcn = Parts.change(dcqcn, keys, "fast-recovery-steps", (old, value) -> old.fastRecoverySteps(count(value)));
        dcqcn = Parts.change(dcqcn, keys, "additive-mbit", (old, value) -> old.additiveIncrease(rate(value)));
        dcqcn = Parts.change(dcqcn, keys, "hyper-mbit", (old, value) -> old.hyperIncrease(rate(value)));
        dcqcn = Parts.change(dcqcn, keys, "min-mbit", (old, value) -> old.minRate(rate(value)));
        dcqcn = Parts.change(dcqcn, keys, "cnp-interval", (old, value) -> old.cnpInterval(value.time()));
        return Parts.change(dcqcn, keys, "cnp-dscp", (old, value) -> old.cnpDscp(count(value)));
    }

    /** The paper writes its gain as 1/256, and people copy that. */
    private static double fraction(Value value) {
        String text = value.text();
        return text.matches("1 ?/ ?\\d{1,9}")
                ? 1.0 / Integer.parseInt(text.substring(text.indexOf('/') + 1).strip())
                : value.as(Literals::probability);
    }

    private static int count(Value value) {
        return value.number(0, Integer.MAX_VALUE);
    }

    private static long rate(Value megabits) {
        return Math.round(megabits.decimal() * 1e6);
    }
}
