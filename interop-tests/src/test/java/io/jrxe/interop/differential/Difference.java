package io.jrxe.interop.differential;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An observation whose value under one of jrxe's profiles is not the kernel's. */
record Difference(String observation, String profile, String linux, String jrxe) {
    static final String ABSENT = "(absent)";

    /** The outputs are those of one scenario program. */
    static List<Difference> between(String kernelOutput, String profile, String jrxeOutput) {
        Map<String, String> linux = observations(kernelOutput);
        Map<String, String> jrxe = observations(jrxeOutput);
        return Stream.concat(linux.keySet().stream(), jrxe.keySet().stream())
                .distinct()
                .map(name -> new Difference(
                        name, profile, linux.getOrDefault(name, ABSENT), jrxe.getOrDefault(name, ABSENT)))
                .filter(difference -> !difference.linux.equals(difference.jrxe))
                .toList();
    }

    /** As a row of the table, less the reason. */
    @Override
    public String toString() {
        return "\n| `" + observation + "` | " + profile + " | " + linux + " | " + jrxe + " |";
    }

    private static Map<String, String> observations(String output) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String line : output.lines().toList()) {
            String[] nameAndValue = line.split(" = ", 2);
            if (nameAndValue.length < 2 || values.put(nameAndValue[0], nameAndValue[1]) != null) {
                throw new AssertionError("this line is no observation, or repeats one: " + line);
            }
        }
        return values;
    }
}
