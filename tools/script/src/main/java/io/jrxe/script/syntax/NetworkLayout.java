package io.jrxe.script.syntax;

import io.jrxe.engine.literal.Literals;
import io.jrxe.engine.topology.Cable;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.Topology;
import io.jrxe.wire.IpAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Where a script's sides are: their addresses and, if it declares switches, their topology. */
public final class NetworkLayout {
    private static final int DEFAULT_GBIT = 100;

    private final Map<String, IpAddress> addresses = new LinkedHashMap<>();
    private final List<Statement> switches;
    private final Topology.Builder builder = Topology.builder();
    private final Set<String> ports = new HashSet<>();

    /** Throws a {@link SyntaxException} at the declaration that cannot be built. */
    public NetworkLayout(ParsedScript program) {
        switches = program.all(Form.SWITCH);
        switches.forEach(each -> blame(each, () -> builder.addSwitch(each.subject(), options(each))));
        program.all(Form.NODE, Form.PEER).forEach(side -> blame(side, () -> addSide(side)));
        program.all(Form.LINK).forEach(link -> blame(link, () -> addLink(link)));
    }

    /** By side, in the order of their declarations. */
    public Map<String, IpAddress> addresses() {
        return addresses;
    }

    public Optional<Topology> topology() {
        return switches.isEmpty() ? Optional.empty() : Optional.of(builder.build());
    }

    /** The topology's name for the switch, side or port that a statement is about. */
    public static String partOf(Statement statement) {
        return statement.subject() + (statement.has("neighbour") ? ":" + statement.word("neighbour") : "");
    }

    void checkPart(Statement statement) {
        if (switches.isEmpty()) {
            throw statement.start().error("this needs a network; declare a switch, as in 'switch s1'");
        }
        if (statement.has("neighbour") && !ports.contains(partOf(statement))) {
            throw statement
                    .value("neighbour")
                    .token()
                    .error("no cable joins '" + statement.subject() + "' and '" + statement.word("neighbour") + "'");
        }
    }

    private void addSide(Statement side) {
        IpAddress address = IpAddress.of(Literals.address(side.word("ip", "10.0.0." + (addresses.size() + 1))));
        addresses.put(side.subject(), address);
        if (switches.isEmpty()) {
            if (side.form() == Form.PEER && (side.has("gbit") || side.has("delay"))) {
                throw new IllegalArgumentException("a peer has a cable only if the script declares a switch");
            }
            return;
        }
        if (switches.size() > 1 && !side.has("switch")) {
            throw new IllegalArgumentException("with more than one switch, this statement needs switch=");
        }
        String edge = side.word("switch", switches.get(0).subject());
        builder.addNic(side.subject(), edge, cable(side), address);
        addPorts(side.subject(), edge);
    }

    private void addLink(Statement link) {
        builder.addLink(link.subject(), link.word("neighbour"), cable(link));
        addPorts(link.subject(), link.word("neighbour"));
        if (ports.size() > 2 * (addresses.size() + Bounds.NAMES)) {
            throw new IllegalArgumentException("a script declares at most " + Bounds.NAMES + " links");
        }
    }

    private void addPorts(String one, String other) {
        if (!ports.addAll(List.of(one + ":" + other, other + ":" + one))) {
            throw new IllegalArgumentException("a link already joins '" + one + "' and '" + other + "'");
        }
    }

    private static Cable cable(Statement statement) {
        Cable cable = Cable.gbit(statement.integer("gbit", DEFAULT_GBIT));
        return statement.has("delay") ? cable.delay(Duration.ofNanos(statement.number("delay", 0))) : cable;
    }

    private static SwitchOptions options(Statement declaration) {
        if (!declaration.flag("pfc") && (declaration.has("xoff") || declaration.has("headroom"))) {
            throw new IllegalArgumentException("xoff= and headroom= go with pfc");
        }
        if (!declaration.has("ecn_min") && (declaration.has("ecn_max") || declaration.has("ecn_percent"))) {
            throw new IllegalArgumentException("ecn_max= and ecn_percent= go with ecn_min=");
        }
        SwitchOptions options = SwitchOptions.defaults();
        options = options.buffer(declaration.number("buffer", options.buffer()));
        options = declaration.flag("pfc") ? options.pfc() : options;
        options = declaration.has("xoff") ? options.xoff(declaration.number("xoff", 0)) : options;
        options = declaration.has("headroom") ? options.headroom(declaration.number("headroom", 0)) : options;
        long least = declaration.number("ecn_min", 0);
        return declaration.has("ecn_min")
                ? options.ecn(
                        least, declaration.number("ecn_max", least), declaration.integer("ecn_percent", 100) / 100.0)
                : options;
    }

    private static void blame(Statement declaration, Runnable step) {
        try {
            step.run();
        } catch (IllegalArgumentException e) {
            throw declaration.start().error(String.valueOf(e.getMessage()));
        }
    }
}
