package io.jrxe.interop.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.DropRule;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.Tshark;
import java.nio.file.Path;
import java.util.List;

/** The CM's messages, in the order of their attribute IDs. */
enum CmMessage {
    REQ,
    MRA,
    REJ,
    REP,
    RTU,
    DREQ,
    DREP,
    SIDR_REQ,
    SIDR_REP;

    private static final String FIELD = "infiniband.mad.attributeid";
    private static final int FIRST_ID = 0x10;

    /** Those that tshark finds in a capture. */
    static List<CmMessage> in(Path capture) {
        return Tshark.fields(capture, FIELD, FIELD).stream()
                .map(frame -> values()[(int) frame.number(FIELD) - FIRST_ID])
                .toList();
    }

    /** Those in one of the analyzer's captures of two Linux hosts. */
    static List<CmMessage> betweenLinuxHosts(String name) {
        List<CmMessage> messages =
                in(Locations.projectRoot().resolve("tools/analyzer/src/test/resources/kernel/" + name + ".pcap"));
        assertThat(messages).isNotEmpty();
        return messages;
    }

    /** A tshark display filter. */
    String filter() {
        return FIELD + " == " + attributeId();
    }

    /** A {@link DropRule} match. */
    String match() {
        return DropRule.cmMessage(attributeId());
    }

    @SuppressWarnings("EnumOrdinal") // the order is the specification's
    private int attributeId() {
        return FIRST_ID + ordinal();
    }
}
