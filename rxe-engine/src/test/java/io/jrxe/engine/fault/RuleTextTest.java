package io.jrxe.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.wire.Opcode;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RuleTextTest {
    static Stream<Arguments> rules() throws UnknownHostException {
        return Stream.of(
                arguments("drop rate=0.05", FaultRule.drop().rate(0.05)),
                arguments("drop rate=0.0000000000000000000001", FaultRule.drop().rate(1e-22)),
                arguments(
                        "drop opcode=RC_ACKNOWLEDGE nth=2",
                        FaultRule.drop().nth(2).opcode(Opcode.RC_ACKNOWLEDGE)),
                arguments("drop count=9223372036854775807", FaultRule.drop().count(Long.MAX_VALUE)),
                arguments(
                        "duplicate dir=in psn=16777215",
                        FaultRule.duplicate().direction(FaultRule.Direction.IN).psn(0xFF_FFFF)),
                arguments("delay by=1500us", FaultRule.delay(Duration.ofNanos(1_500_000))),
                arguments("reorder qp=17", FaultRule.reorder().qp(17)),
                arguments("reorder by=7ns", FaultRule.reorder(Duration.ofNanos(7))),
                arguments(
                        "corrupt after=3 burst=2 count=4",
                        FaultRule.corrupt().after(3).burst(2).count(4)),
                arguments(
                        "ecn opcode=RC_SEND_FIRST,RC_SEND_LAST",
                        FaultRule.ecn().opcode(Opcode.RC_SEND_FIRST, Opcode.RC_SEND_LAST)),
                arguments("hold at=0s", FaultRule.hold().at(Duration.ZERO)),
                arguments(
                        "partition peer=10.0.0.2",
                        FaultRule.partition().peer(InetAddress.getByAddress(new byte[] {10, 0, 0, 2}))),
                arguments("stall for=3ms", FaultRule.stall().lasting(Duration.ofMillis(3))),
                arguments("qp-error after=100", FaultRule.qpError().after(100)),
                arguments(
                        "port-down at=2s for=1s",
                        FaultRule.portDown().at(Duration.ofSeconds(2)).lasting(Duration.ofSeconds(1))),
                arguments("remove", FaultRule.remove()),
                arguments(
                        "fail call=reg_mr errno=ENOMEM nth=3",
                        FaultRule.fail(VerbsCall.REG_MR, Errno.ENOMEM).nth(3)),
                arguments("limit max_qp=4", FaultRule.limit(Limit.MAX_QP, 4)));
    }

    @ParameterizedTest
    @MethodSource("rules")
    void textAndJavaSayTheSame(String text, FaultRule rule) {
        assertThat(FaultRule.parse(text))
                .isEqualTo(rule)
                .hasSameHashCodeAs(rule)
                .isNotEqualTo(FaultRule.drop());
        assertThat(rule).hasToString(text);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "DROP  Rate = 5 %|drop rate=0.05",
                "\ufeffloss\u00a0rate=.5|drop rate=0.5",
                "drop rate=1e-3|drop rate=0.001",
                "drop, rate=0.1, after=2;|drop after=2 rate=0.1",
                "drop: qpn=0x11; direction=IN|drop dir=in qp=17",
                "dup opcode=ack, write-only,nth=010|duplicate opcode=RC_ACKNOWLEDGE,RC_RDMA_WRITE_ONLY nth=10",
                "drop opcode=IB_OPCODE_RC_RDMA_READ_REQUEST,0x11,31|drop opcode=RC_RDMA_READ_REQUEST,RC_ACKNOWLEDGE,0x1f",
                "delay by=3 ms nth=1|delay by=3ms nth=1",
                "delay by=50\u00b5s|delay by=50us",
                "port_down at=0 for=0.5S|port-down at=0s for=500ms",
                "partition peer = 10.0.0.2, N0/rxe1 group=a,b|partition group=a,b peer=n0/rxe1,10.0.0.2",
                "partition peer=::ffff:10.0.0.2|partition peer=10.0.0.2",
                "fail call=ibv_reg_mr errno=12|fail call=reg_mr errno=ENOMEM",
                "fail call=POST-SEND errno=-einval|fail call=post_send errno=EINVAL",
                "drop after=0x10k|drop after=16384",
                "limit MAX_MR_SIZE=4 KiB|limit max_mr_size=4096",
                "limit max_msg_sz=1M for=1s|limit max_msg_sz=1048576 for=1s"
            })
    void readsWhatPeopleType(String typed, String meant) {
        assertThat(FaultRule.parse(typed)).hasToString(meant).isEqualTo(FaultRule.parse(meant));
    }

    @Test
    void readsAnIpv6PeerWithOrWithoutBrackets() {
        FaultRule rule = FaultRule.parse("drop\tpeer=[fd00::2] nth=1\r\n");
        assertThat(rule)
                .isEqualTo(FaultRule.parse("drop peer=FD00:0::2 nth=1"))
                .isEqualTo(FaultRule.parse(rule.toString()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "\"\"|is no action; use one of drop, duplicate",
                "dorp|'dorp' is no action",
                "drop 5%|'5%' is not key=value, such as rate=5%",
                "drop rate=|'rate=' is not key=value",
                "drop rate=5|is outside 0..1; for a percentage write such as 5%",
                "drop rate=0,05|rate=0,05 is not a probability, such as 0.05",
                "drop rate=NaN|is not a probability",
                "drop nth=0|nth=0 is below 1",
                "drop nth=-1|nth=-1 is below 1",
                "drop qp=1b|qp=1b is not a whole number",
                "drop nth=1,3|nth=1,3 is not a whole number",
                "drop nth=99999999999999999999|is above 9223372036854775807",
                "drop nth=1 nth=2|nth= is given twice",
                "drop psn=0x1000000|psn=16777216 is above 16777215",
                "drop by=3ms|'by' is no key for drop; use one of dir, opcode",
                "drop dir=up|use one of out, in, both",
                "drop opcode=WRITE|RC_RDMA_WRITE_FIRST, RC_RDMA_WRITE_MIDDLE",
                "drop opcode=RNR_NAK|RC_ACKNOWLEDGE carries ACKs and NAKs alike",
                "drop opcode=256|above 255",
                "drop peer=host.example|in peer= is not an IP address or the name of a device",
                "drop peer=10.0.0.256|is not an IP address",
                "delay|delay needs by=",
                "delay by=3|by=3 is not a time with a unit",
                "delay by=-3ms|is not a time",
                "delay by=99999999999s|by= is outside 0 to 365 days",
                "fail errno=EIO|fail needs call=",
                "fail call=reg_mr|fail needs errno=",
                "fail call=reg_mr errno=999|'999' is no errno",
                "limit|limit needs a limit",
                "limit max_qps=1|'max_qps' is no limit",
                "limit max_qp=1 max_cq=1|one rule lowers one limit",
                "limit max_sge=33|max_sge=33 is above 32",
                "remove for=1s|'for' is no key for remove",
                "drop x\033[2J=1|'x?[2J' is no key"
            })
    void namesTheWordAtFault(String text, String complaint) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FaultRule.parse(text))
                .withMessageStartingWith("fault rule '")
                .withMessageContaining(complaint);
    }

    @Test
    void javaRefusesWhatTextRefuses() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FaultRule.remove().burst(2))
                .withMessage("burst= has no meaning for remove");
        assertThatIllegalArgumentException().isThrownBy(() -> FaultRule.drop().rate(Double.NaN));
        assertThatIllegalArgumentException().isThrownBy(() -> FaultRule.drop().opcode());
        assertThatIllegalArgumentException().isThrownBy(() -> FaultRule.delay(Duration.ofNanos(-1)));
    }
}
