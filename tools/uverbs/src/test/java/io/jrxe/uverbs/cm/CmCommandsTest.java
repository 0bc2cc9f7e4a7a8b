package io.jrxe.uverbs.cm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.uverbs.daemon.StandInHost;
import io.jrxe.uverbs.kit.CStruct;
import io.jrxe.uverbs.kit.Cm;
import io.jrxe.uverbs.kit.StandIn;
import io.jrxe.uverbs.kit.Verbs;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CmCommandsTest {
    private static final int PORT = 7471;

    private StandInHost host;
    private StandIn process;
    private Cm cm;

    @BeforeEach
    void open(@TempDir Path folder) {
        host = new StandInHost(folder);
        process = new StandIn(host, 1);
        cm = new Cm(process);
    }

    private static Stream<Long> values(CStruct struct, String... fields) {
        return Stream.of(fields).map(struct::get);
    }

    @Test
    void aRequestArrivesWithItsTermsRouteAndQpAttributes() {
        cm.listen(cm.createId(Cm.TCP, 55), PORT);
        Cm connector = new Cm(new StandIn(host, 2));
        long id = connector.createId(Cm.TCP, 66);
        connector.resolve(id, PORT);
        connector.run("connect", Cm.terms("connect", id, 1234));
        host.settle();

        CStruct request = cm.event();
        assertThat(process.storedBytes).isEqualTo(request.bytes.capacity());
        assertThat(values(request, "uid", "event", "status")).containsExactly(55L, 4L, 0L);
        assertThat(Stream.of(
                                "qp_num",
                                "private_data_len",
                                "responder_resources",
                                "initiator_depth",
                                "retry_count",
                                "rnr_retry_count")
                        .map(field -> request.get("param.conn." + field)))
                .containsExactly(1234L, 56L, 2L, 3L, 5L, 6L);
        assertThat(request.array("param.conn.private_data")).startsWith(4, 2, 0);

        CStruct route = cm.run("query_route", request.get("id"));
        assertThat(route.array("src_addr")).startsWith(Cm.address(0x7F00_0001, PORT));
        assertThat(values(route, "num_paths", "port_num")).containsOnly(1L);

        CStruct toRtr = cm.run(
                "init_qp_attr",
                Cm.command("init_qp_attr").set("id", request.get("id")).set("qp_state", 2));
        assertThat(process.storedBytes).isEqualTo(toRtr.bytes.capacity());
        assertThat(values(
                        toRtr,
                        "qp_attr_mask",
                        "qp_state",
                        "path_mtu",
                        "dest_qp_num",
                        "max_dest_rd_atomic",
                        "ah_attr.is_global"))
                .containsExactly(0x12_9181L, 2L, 5L, 1234L, 2L, 1L);
        assertThat(toRtr.array("ah_attr.grh.dgid")).isEqualTo(Verbs.OWN_GID);
    }

    @Test
    void aListenerWithoutAUserHandleStillGetsItsRequests() {
        cm.listen(cm.createId(Cm.TCP, 0), PORT);
        Cm connector = new Cm(process);
        long id = connector.createId(Cm.TCP, 66);
        connector.resolve(id, PORT);
        connector.run("connect", Cm.terms("connect", id, 1234));
        host.settle();
        connector.run("destroy_id", id);
        host.settle();

        assertThat(cm.event().get("event")).as("CONNECT_REQUEST").isEqualTo(4);
        assertThatThrownBy(cm::event).hasMessage("EAGAIN");
        process.close();
        assertThat(host.leaks()).isEmpty();
    }

    @Test
    void anIdCountsTheEventsThatWereReadAndWithdrawsTheRest() {
        long id = cm.createId(Cm.TCP, 1);
        cm.resolve(id, PORT);
        assertThat(cm.event().get("event")).as("ADDR_RESOLVED").isZero();
        assertThat(process.tokens).containsEntry(cm.descriptor, 1);

        assertThat(cm.run("destroy_id", id).get("events_reported")).isEqualTo(1);
        assertThat(process.tokens).containsEntry(cm.descriptor, 0);
        assertThatThrownBy(cm::event).hasMessage("EAGAIN");
    }

    @Test
    void unreadEventsMigrateWithTheirId() {
        long id = cm.createId(Cm.TCP, 1);
        cm.resolve(id, PORT);
        Cm other = new Cm(process);
        other.run("migrate_id", Cm.command("migrate_id").set("id", id).set("fd", cm.descriptor));

        assertThat(process.tokens).containsEntry(cm.descriptor, 0).containsEntry(other.descriptor, 1);
        assertThat(Stream.generate(other::event).limit(2).map(event -> event.get("event")))
                .containsExactly(0L, 2L);
        assertThatThrownBy(() -> cm.run("destroy_id", id)).hasMessage("EINVAL");
    }

    @Test
    void aConnectorThatGivesUpBeforeTheAcceptLeavesTheChannelUnreadable() {
        cm.listen(cm.createId(Cm.TCP, 1), PORT);
        Cm connector = new Cm(process);
        long id = connect(connector, 1234);
        long request = cm.event().get("id");

        connector.run("destroy_id", id);
        host.settle();

        assertThat(process.tokens).containsEntry(cm.descriptor, 0);
        assertThatThrownBy(() -> accept(request)).hasMessage("EINVAL");
    }

    @Test
    void eachEventBringsATokenAndTheNextCallTakesTheSpareOnes() {
        cm.listen(cm.createId(Cm.TCP, 1), PORT);
        Cm connector = new Cm(new StandIn(host, 2));
        for (int qpNumber = 10; qpNumber < 13; qpNumber++) {
            connect(connector, qpNumber);
        }
        assertThat(process.tokens).containsEntry(cm.descriptor, 3);

        cm.event();

        assertThat(process.tokens).containsEntry(cm.descriptor, 1);
    }

    @Test
    void flowControlSrqAndTheVendorsOptionsTravel() {
        cm.listen(cm.createId(Cm.TCP, 1), PORT);
        Cm connector = new Cm(process);
        long id = connector.createId(Cm.TCP, 2);
        connector.resolve(id, PORT);
        connector.run(
                "connect",
                Cm.terms("connect", id, 0)
                        .set("conn_param.flow_control", 1)
                        .set("conn_param.srq", 1)
                        .set("conn_param.retry_count", 15)
                        .set("ece.vendor_id", 0x15B3)
                        .set("ece.attr_mod", 9));
        host.settle();

        assertThat(values(
                        cm.event(),
                        "param.conn.flow_control",
                        "param.conn.srq",
                        "param.conn.retry_count",
                        "ece.vendor_id",
                        "ece.attr_mod"))
                .containsExactly(1L, 1L, 7L, 0x15B3L, 9L);
    }

    /** Linux does the same, but then takes 70 s to destroy the id, which is too long for the differential suite. */
    @Test
    void aSecondAcceptFailsAndRejectsTheConnection() {
        cm.listen(cm.createId(Cm.TCP, 1), PORT);
        Cm connector = new Cm(process);
        connect(connector, 1234);
        long request = cm.event().get("id");
        accept(request);

        assertThatThrownBy(() -> accept(request)).hasMessage("EINVAL");
        host.settle();

        assertThat(Stream.generate(connector::event).limit(4).map(event -> event.get("event")))
                .as("ADDR_RESOLVED, ROUTE_RESOLVED, CONNECT_RESPONSE, REJECTED")
                .containsExactly(0L, 2L, 5L, 8L);
    }

    @Test
    void rejectingAWithdrawnRequestFailsWithoutALineButRejectingTwiceIsExplained() {
        cm.listen(cm.createId(Cm.TCP, 1), PORT);
        Cm connector = new Cm(process);
        long quitter = connect(connector, 1234);
        CStruct withdrawn = Cm.command("reject").set("id", cm.event().get("id"));
        connect(connector, 1235);
        CStruct unwanted = Cm.command("reject").set("id", cm.event().get("id"));
        connector.run("destroy_id", quitter);
        host.settle();
        cm.run("reject", unwanted);

        assertThatThrownBy(() -> cm.run("reject", withdrawn)).hasMessage("EINVAL");
        assertThat(host.lines).noneMatch(line -> line.contains("rdma_reject failed"));
        assertThatThrownBy(() -> cm.run("reject", unwanted)).hasMessage("EINVAL");
        assertThat(host.lines).anyMatch(line -> line.contains("rdma_reject failed"));
    }

    @Test
    void aPortIsHeldAcrossProcessesUntilItsHolderEnds() {
        StandIn holder = new StandIn(host, 2);
        Cm other = new Cm(holder);
        other.listen(other.createId(Cm.TCP, 1), PORT);
        long id = cm.createId(Cm.TCP, 1);
        assertThatThrownBy(() -> cm.listen(id, PORT)).hasMessage("EADDRNOTAVAIL");

        holder.close();
        cm.listen(id, PORT);

        assertThat(cm.run("query_route", id).array("src_addr")).startsWith(Cm.address(0, PORT));
    }

    private long connect(Cm connector, int qpNumber) {
        long id = connector.createId(Cm.TCP, 66);
        connector.resolve(id, PORT);
        connector.run("connect", Cm.terms("connect", id, qpNumber));
        host.settle();
        return id;
    }

    private void accept(long request) {
        cm.run("accept", Cm.terms("accept", request, 4321).set("uid", 77));
    }
}
