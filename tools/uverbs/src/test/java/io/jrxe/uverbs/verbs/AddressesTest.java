package io.jrxe.uverbs.verbs;

import static io.jrxe.uverbs.kit.Verbs.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.daemon.StandInHost;
import io.jrxe.uverbs.kit.Loopback;
import io.jrxe.uverbs.kit.Verbs;
import io.jrxe.verbs.Gid;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The differential suite compares the errnos with the kernel's. These are the explanations. */
class AddressesTest {
    private static final Gid LOOPBACK = new Gid(0, 0xFFFF_7F00_0001L);

    private StandInHost host;
    private Loopback client;

    @BeforeEach
    void connect(@TempDir Path folder) {
        host = new StandInHost(folder);
        client = new Loopback(host, 1, Verbs.UD);
    }

    private void createAh(int sourceIndex, Gid destination) {
        client.verbs.run(command("create_ah")
                .set("pd_handle", client.pd)
                .set("attr.grh.dgid", new Struct().gid(destination).toBytes())
                .set("attr.grh.sgid_index", sourceIndex)
                .set("attr.is_global", 1)
                .set("attr.port_num", 1));
    }

    private String explanations() {
        client.process.close();
        return String.join("\n", host.lines);
    }

    @Test
    void mixedIpVersionsAreRefusedWithTheIndexThatWouldFit() {
        assertThatThrownBy(() -> createAh(0, LOOPBACK)).hasMessage("EINVAL");

        assertThat(explanations())
                .contains("sgid_index 0 is the IPv6 GID fe80::", "Use sgid_index 1 (::ffff:127.0.0.1)");
    }

    @Test
    void aPeerThatNoDeviceOfTheRunHasIsRefusedWithTheCure() {
        assertThatThrownBy(() -> createAh(1, new Gid(0, 0xFFFF_C000_0209L))).hasMessage("ETIMEDOUT");

        assertThat(explanations()).contains("no device has the address ::ffff:192.0.2.9", "--share");
    }

    /** The cases of RFC 5952, section 4. */
    @ParameterizedTest
    @CsvSource({
        "0, 0, ::",
        "0, 1, ::1",
        "0, ffffc0000201, ::ffff:192.0.2.1",
        "fe80000000000000, 0, fe80::",
        "20010db800000000, 20001, 2001:db8::2:1",
        "20010db800000001, 1000100010001, 2001:db8:0:1:1:1:1:1",
        "2001000000000001, 1, 2001:0:0:1::1",
        "20010db800000000, 1000000000001, 2001:db8::1:0:0:1"
    })
    void aGidPrintsInItsShortForm(String high, String low, String text) {
        assertThat(new Gid(Long.parseUnsignedLong(high, 16), Long.parseUnsignedLong(low, 16)))
                .hasToString(text);
    }
}
