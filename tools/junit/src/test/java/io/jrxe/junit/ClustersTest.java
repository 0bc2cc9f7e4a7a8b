package io.jrxe.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.engine.Warning;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.engine.topology.Cable;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.Topology;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests with more than two hosts: topologies, partitions and crashes. */
class ClustersTest {
    /** A write needs both directions, so the rules that cut one are told apart by where the data arrives. */
    @ParameterizedTest
    @WithFabric
    @CsvSource(delimiter = '|', textBlock = """
            partition peer=a            | bc bd cb cd db dc
            partition peer=A,10.0.0.2   | cd dc
            partition group=a,b         | ab ba cd dc
            partition group=a,b peer=c  | ab ad ba bd cd da db dc
            drop group=a,b peer=c,d     | ab ba ca cb cd da db dc
            """)
    void aRuleCutsExactlyThePathsThatItNames(String rule, String open, TestFabric fabric) {
        fabric.inject(rule);
        List<Host> hosts =
                List.of("a", "b", "c", "d").stream().map(fabric::host).toList();
        List<String> arrived = new ArrayList<>();
        for (Host from : hosts) {
            for (Host to : hosts.stream().filter(host -> !host.equals(from)).toList()) {
                String path = from + "" + to;
                from.openConnection(to);
                from.post(to, SendWr.write(1, to.remote(8), from.put(0, path)));
                from.assertCompletion();
                if (to.text(8, 2).equals(path)) {
                    arrived.add(path);
                }
            }
        }
        assertThat(String.join(" ", arrived)).isEqualTo(open);
    }

    @RdmaTest
    void aPartitionHealsAndOutlivesARestart(TestFabric fabric, Host a, Host b, Host c) {
        InjectedFault cut = fabric.partition(c);
        write(a, b).succeeded();
        write(a, c).failedWith(WcStatus.RETRY_EXC_ERR).because("partition group=c");
        c.crash();
        c.restart();
        c.openConnection(a);
        write(c, a).failedWith(WcStatus.RETRY_EXC_ERR);

        cut.close();
        c.openConnection(a);
        write(c, a).succeeded();
    }

    @RdmaTest
    void aWrongNameIsRefused(TestFabric fabric) {
        Host a = fabric.host("a");
        assertThatThrownBy(() -> a.inject("drop peer=b"))
                .hasMessage("fault rule 'drop peer=b': no device of this fabric is called 'b'; it has a");
        assertThatThrownBy(() -> fabric.crash("b")).hasMessageContaining("no device of 'b'");
        assertThatThrownBy(a::restart).hasMessage("a has not crashed");
        assertThatThrownBy(fabric::network).hasMessageContaining("no topology");
    }

    @RdmaTest
    @AllowMisuse(Warning.Kind.RULE_NEVER_MATCHED)
    void aNameThatNeverComesIsReported(TestFabric fabric, Host a, Host b) {
        InjectedFault cut = fabric.partition("c");
        write(a, b).succeeded();
        cut.close();
        assertThat(fabric.warnings()).singleElement().asString().contains("no device of this fabric is called 'c'");
    }

    @RdmaTest
    void aRestartKeepsTheNameAndAddressAndNothingElse(TestFabric fabric, Host client, Host server) {
        Gid address = server.device().gids().get(0);
        QueuePair old = server.qp();
        server.pd().createQp(QpInit.rc(server.cq()));
        write(client, server).succeeded();

        server.crash();
        assertThatThrownBy(old::query).isInstanceOf(VerbsException.class);
        fabric.host("other");
        server.restart();

        assertThat(server.device().gids().get(0)).isEqualTo(address);
        assertThat(fabric.device("server")).isSameAs(server.device());
        assertThat(server.text(0, 5)).isEqualTo("\0".repeat(5));
        assertThat(client.qp().state()).isEqualTo(QpState.RTS);
        write(client, server).failedWith(WcStatus.RETRY_EXC_ERR).because("does not exist");
        client.connect(server);
        write(client, server).succeeded();
    }

    @RdmaTest
    void aCrashSendsNoDisconnectRequest(TestFabric fabric) {
        Host client = fabric.host("client");
        Host server = fabric.host("server");
        EventChannel listening = server.device().createEventChannel();
        CmId listener = listening.createId(PortSpace.TCP);
        listener.bind(7);
        listener.listen(1);
        try (EventChannel events = client.device().createEventChannel();
                CmId id = events.createId(PortSpace.TCP)) {
            id.resolveAddress(
                    new InetSocketAddress(server.device().gids().get(0).toInetAddress(), 7));
            next(events);
            id.resolveRoute();
            next(events);
            try (QueuePair qp = id.createQp(client.pd(), QpInit.rc(client.cq()))) {
                id.connect(ConnParam.defaults());
                CmId accepted = next(listening).id();
                accepted.createQp(server.pd(), QpInit.rc(server.cq()));
                accepted.accept(ConnParam.defaults());
                assertThat(next(events).type()).isEqualTo(CmEvent.Type.ESTABLISHED);
                fabric.settle();
                long received = client.device().counter(Counter.RCVD_PKTS);

                server.crash();

                assertThat(events.getEvent(Duration.ofSeconds(100))).isEmpty();
                assertThat(client.device().counter(Counter.RCVD_PKTS)).isEqualTo(received);
                assertThat(qp.state()).isEqualTo(QpState.RTS);
            }
        }
    }

    @RdmaTest
    void aHostTakesMoreConnectionsThanItsFirstQueueHolds(TestFabric fabric) {
        fabric.build(Topology.star(
                33, Cable.gbit(100), SwitchOptions.defaults().buffer(256 << 10).pfc()));
        Host sink = fabric.host("h33");
        for (int i = 1; i <= 32; i++) {
            Host sender = fabric.host("h" + i);
            sender.openConnection(sink);
            sender.post(sink, SendWr.write(1, sink.remote(0), sender.sge(0, 65_536)));
        }
        for (int i = 1; i <= 32; i++) {
            fabric.host("h" + i).assertCompletion().succeeded();
        }
        fabric.assertPackets().lost().hasCount(0);
        assertThat(fabric.network().port("s1:h1").pauses()).isPositive();
    }

    @RdmaTest
    @WithFabric(lab = "racks.yaml")
    void aLabFileGivesHostsGroupsRulesAndEvents(TestFabric fabric, Host n1, Host n2, Host sink) {
        try (InjectedFault cut = fabric.partition("n")) {
            write(n1, n2).succeeded();
            write(n1, sink).failedWith(WcStatus.RETRY_EXC_ERR);
            assertThat(cut.fired()).isEqualTo(8);
        }
        assertThatThrownBy(() -> fabric.partition("m")).hasMessageContaining("no device of this fabric is called 'm'");

        Host second = fabric.host("dual/rxe1");
        second.connect(n2);
        write(second, n2).succeeded();
        second.assertSent().hasCount(2).lost().hasCount(1);

        fabric.advance(Duration.ofSeconds(15));
        n1.assertEvent(AsyncEvent.Type.PORT_ERR);
        assertThat(fabric.now()).isEqualTo(Duration.ofSeconds(20));
    }

    @RdmaTest
    @WithFabric(lab = "src/test/resources/io/jrxe/junit/racks.yaml")
    @AllowMisuse(Warning.Kind.RULE_NEVER_MATCHED)
    void aCrashTakesEveryNicOfAHost(TestFabric fabric, Host sink) {
        List<Host> nics = List.of(fabric.host("dual"), fabric.host("dual/rxe1"));
        nics.forEach(sink::openConnection);
        fabric.crash("dual");
        nics.forEach(nic -> write(sink, nic).failedWith(WcStatus.RETRY_EXC_ERR));
        fabric.restart("dual");
        nics.forEach(sink::openConnection);
        nics.forEach(nic -> write(sink, nic).succeeded());
    }

    private static CmEvent next(EventChannel channel) {
        return channel.getEvent(Duration.ofSeconds(1)).orElseThrow();
    }

    private static CompletionAssert write(Host from, Host to) {
        from.post(to, SendWr.write(1, to.remote(0), from.put(0, "hello")));
        return from.assertCompletion();
    }
}
