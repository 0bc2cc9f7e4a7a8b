package io.jrxe.lab.file;

import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.Topology;
import io.jrxe.lab.Flow;
import io.jrxe.lab.file.Value.Fields;
import io.jrxe.text.Spelling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Reads the flows of a lab file. */
final class FlowReader {
    private static final int MAX_CONNECTIONS = 65_536;
    private static final int MAX_SIZE = 256 << 20;
    private static final int MAX_DEPTH = 65_536;

    /** Each takes memory until it completes. */
    private static final long MAX_POSTED = 1 << 21;

    /** A group's short name can stand for thousands of NICs, each time that it is used. */
    private static final int MAX_MENTIONS = 1 << 20;

    /** 67 ms, which most programs use. */
    private static final int DEFAULT_TIMEOUT = 14;

    private final Topology topology;

    /** The hosts that each name of a group or host stands for. */
    private final Map<String, List<String>> hosts;

    private final List<Flow> flows = new ArrayList<>();
    private int connections;
    private long posted;
    private int mentions;

    FlowReader(Topology topology, Map<String, List<String>> groups) {
        this.topology = topology;
        this.hosts = new LinkedHashMap<>(groups);
        topology.hosts().forEach(host -> hosts.put(host, List.of(host)));
    }

    List<Flow> flows(List<Value> items) {
        items.forEach(this::addFlows);
        return flows;
    }

    private void addFlows(Value item) {
        Fields fields = item.fields(
                "from", "to", "op", "size", "start", "bytes", "qps", "priority", "shift", "depth", "timeout");
        List<Topology.Nic> sources = nics(fields.get("from"));
        List<Topology.Nic> sinks = nics(fields.get("to"));
        Optional<Integer> shift = fields.find("shift").map(value -> value.number(0, MAX_CONNECTIONS));
        int before = flows.size();
        for (int i = 0; i < sources.size(); i++) {
            Topology.Nic from = sources.get(i);
            for (Topology.Nic to : shift.isPresent() ? List.of(sinks.get((i + shift.get()) % sinks.size())) : sinks) {
                if (!from.equals(to)) {
                    addFlow(fields, from, to);
                } else {
                    mention(1, item);
                }
            }
        }
        if (flows.size() == before) {
            throw item.mistake("this flow only goes from a NIC to itself");
        }
    }

    private void addFlow(Fields fields, Topology.Nic from, Topology.Nic to) {
        if (from.address().isIpv4() != to.address().isIpv4()) {
            throw fields.whole()
                    .mistake(from.name() + " and " + to.name() + " have addresses of different IP versions");
        }
        Flow flow = new Flow(
                from.name(),
                to.name(),
                fields.find("op").map(op -> op.choice(Flow.Operation.values())).orElse(Flow.Operation.WRITE),
                fields.find("size").map(size -> (int) size.size(1, MAX_SIZE)).orElse(64 << 10),
                fields.find("start").map(Value::time).orElse(Duration.ZERO),
                fields.find("bytes")
                        .map(bytes -> OptionalLong.of(bytes.size(1, 1L << 50)))
                        .orElse(OptionalLong.empty()),
                fields.find("qps").map(qps -> qps.number(1, MAX_CONNECTIONS)).orElse(1),
                fields.find("priority")
                        .map(priority -> priority.number(0, SwitchOptions.PRIORITIES - 1))
                        .orElse(0),
                fields.find("depth")
                        .map(depth -> OptionalInt.of(depth.number(1, MAX_DEPTH)))
                        .orElse(OptionalInt.empty()),
                fields.find("timeout").map(timeout -> timeout.number(0, 31)).orElse(DEFAULT_TIMEOUT));
        connections += flow.qps();
        posted += (long) flow.qps() * flow.depth().orElse(0);
        if (connections > MAX_CONNECTIONS) {
            throw fields.whole().mistake("the flows can have at most " + MAX_CONNECTIONS + " connections together");
        }
        if (posted > MAX_POSTED) {
            throw fields.whole().mistake("the depths of all connections can add up to at most " + MAX_POSTED);
        }
        flows.add(flow);
    }

    /** Each name is a host or a group, perhaps with "/DEVICE". */
    private List<Topology.Nic> nics(Value names) {
        List<Topology.Nic> nics = new ArrayList<>();
        for (Value value : names.items(names.label())) {
            String name = value.text().split("/", -1)[0];
            List<String> members = hosts.get(name);
            if (members == null) {
                throw value.mistake("there is no host '" + name + "'" + Spelling.hint(name, hosts.keySet()));
            }
            members.forEach(host -> nics.add(value.as(text -> topology.nic(host + text.substring(name.length())))));
            mention(members.size(), value);
        }
        if (nics.isEmpty()) {
            throw names.mistake(names.label() + " needs a host");
        }
        return nics;
    }

    private void mention(int nics, Value place) {
        mentions += nics;
        if (mentions > MAX_MENTIONS) {
            throw place.mistake("the flows can name at most " + MAX_MENTIONS + " NICs together");
        }
    }
}
