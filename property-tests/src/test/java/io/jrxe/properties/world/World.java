package io.jrxe.properties.world;

import io.jrxe.verbs.QpType;
import java.util.List;
import java.util.Optional;

/** Two devices, their connections, and a script of all that happens to them. It prints as that script. */
public record World(
        long seed,
        boolean ipv6,
        Host a,
        Host b,
        List<Connection> connections,
        List<Step> steps,
        Optional<Network> network) {
    public World {
        int count = connections.size();
        steps = steps.stream().map(step -> step.within(count)).toList();
    }

    public World(long seed, boolean ipv6, Host a, Host b, List<Connection> connections, List<Step> steps) {
        this(seed, ipv6, a, b, connections, steps, Optional.empty());
    }

    public World on(Network switches) {
        return new World(seed, ipv6, a, b, connections, steps, Optional.of(switches));
    }

    public int trafficClass() {
        return network.map(switches -> Network.trafficClass(switches.priority()))
                .orElse(0);
    }

    public World with(List<Step> script) {
        return new World(seed, ipv6, a, b, connections, script, network);
    }

    public Host host(Side side) {
        return side == Side.A ? a : b;
    }

    public QpSettings settings(QpName qp) {
        return connections.get(qp.connection()).on(qp.side());
    }

    public QpType type(QpName qp) {
        return connections
                .get(qp.connection())
                .initiator()
                .map(side -> side == qp.side() ? QpType.XRC_SEND : QpType.XRC_RECV)
                .orElse(QpType.RC);
    }

    public List<Step.Post> postsBy(QpName qp) {
        return steps.stream()
                .filter(Step.Post.class::isInstance)
                .map(Step.Post.class::cast)
                .filter(post -> post.qp().equals(qp))
                .toList();
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        text.append("world with seed %d over IPv%d\n  A: %s\n  B: %s\n".formatted(seed, ipv6 ? 6 : 4, a, b));
        network.ifPresent(switches -> text.append("  on ").append(switches).append('\n'));
        for (int i = 0; i < connections.size(); i++) {
            Connection connection = connections.get(i);
            text.append("  connection %d%s, MTU %d\n    A%d: %s\n    B%d: %s\n"
                    .formatted(
                            i,
                            connection
                                    .initiator()
                                    .map(side -> ", XRC from " + side)
                                    .orElse(""),
                            connection.mtu(),
                            i,
                            connection.a(),
                            i,
                            connection.b()));
        }
        for (int i = 0; i < steps.size(); i++) {
            text.append("  %d. %s\n".formatted(i + 1, steps.get(i)));
        }
        return text.toString();
    }
}
