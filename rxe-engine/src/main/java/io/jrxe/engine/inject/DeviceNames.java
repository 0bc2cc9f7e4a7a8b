package io.jrxe.engine.inject;

import io.jrxe.engine.rule.Rule;
import io.jrxe.wire.IpAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What rules may call the devices of one fabric. A name outlives its device, so a rule still holds after a restart. */
public final class DeviceNames {
    private static final int MOST_LISTED = 8;

    private final Map<IpAddress, Set<String>> byAddress = new HashMap<>();
    private final Set<String> all = new LinkedHashSet<>();

    /** Replaces the names of an address. */
    public void put(IpAddress address, List<String> names) {
        List<String> lower =
                names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
        byAddress.put(address, Set.copyOf(lower));
        all.addAll(lower);
    }

    /** Throws if the rule names a device that the fabric has never had. */
    public void requireKnown(Rule rule) {
        complaintAbout(rule).ifPresent(complaint -> {
            throw new IllegalArgumentException("fault rule '" + rule + "': " + complaint);
        });
    }

    Optional<String> complaintAbout(Rule rule) {
        return rule.deviceNames().stream()
                .filter(name -> !all.contains(name))
                .findFirst()
                .map(name -> "no device of this fabric is called '" + name + "'; it has "
                        + all.stream()
                                .filter(known -> !known.contains("/"))
                                .limit(MOST_LISTED)
                                .collect(Collectors.joining(", "))
                        + (all.size() > MOST_LISTED ? " and others" : ""));
    }

    boolean includes(Rule.Devices devices, IpAddress address) {
        return devices.addresses().contains(address)
                || byAddress.getOrDefault(address, Set.of()).stream().anyMatch(devices.names()::contains);
    }
}
