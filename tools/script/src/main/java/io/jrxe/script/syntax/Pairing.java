package io.jrxe.script.syntax;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Which QP is connected to which. {@code to=} says so, and between two sides the rest pair up in the order of their declarations. */
final class Pairing {
    private final Map<String, Statement> qps = new LinkedHashMap<>();
    private final Map<String, Statement> partners = new HashMap<>();

    Pairing(ParsedScript program) {
        List<Statement> sides = program.all(Form.NODE, Form.PEER);
        Stream.concat(sides.stream(), program.all(Form.QP).stream()).forEach(qp -> qps.put(qp.subject(), qp));
        qps.values().forEach(qp -> qp.find("to").ifPresent(to -> joinByName(qp, to)));
        if (sides.size() == 2) {
            joinInOrder(unpairedOn(sides.get(0)), unpairedOn(sides.get(1)));
        }
        for (Statement qp : qps.values()) {
            if (!partners.containsKey(qp.subject()) && !qp.word("type", "RC").equals("UD")) {
                throw qp.start()
                        .error("with more than two sides, to= must connect the QP '" + qp.subject() + "' to another");
            }
        }
    }

    Statement declarationOf(String qp) {
        return Objects.requireNonNull(qps.get(qp), qp);
    }

    /** A UD QP may have no partner, and then stands for it itself. */
    Statement partnerOf(String qp) {
        return partners.getOrDefault(qp, declarationOf(qp));
    }

    private void joinByName(Statement qp, Value to) {
        Statement partner = declarationOf(to.word());
        if (sideOf(qp).equals(sideOf(partner))) {
            throw to.token().error("a connection goes from one side to another");
        }
        if (Stream.of(qp, partner).allMatch(end -> declarationOf(sideOf(end)).form() == Form.PEER)) {
            throw to.token().error("a connection needs a node at one end");
        }
        for (Statement end : List.of(qp, partner)) {
            Statement earlier = partners.get(end.subject());
            if (earlier != null && !List.of(qp.subject(), partner.subject()).contains(earlier.subject())) {
                throw to.token()
                        .error("'" + end.subject() + "' is already connected to '" + earlier.subject()
                                + "'; declare another QP, as in 'qp " + end.subject() + "2 on=" + sideOf(end) + "'");
            }
        }
        join(qp, partner);
    }

    private void joinInOrder(List<Statement> left, List<Statement> right) {
        if (left.size() != right.size()) {
            List<Statement> longer = left.size() > right.size() ? left : right;
            throw longer.get(longer.size() - 1)
                    .start()
                    .error("QPs are paired in the order of their declarations, so both sides need equally many");
        }
        for (int i = 0; i < left.size(); i++) {
            join(left.get(i), right.get(i));
        }
    }

    private void join(Statement one, Statement other) {
        partners.put(one.subject(), other);
        partners.put(other.subject(), one);
    }

    private List<Statement> unpairedOn(Statement side) {
        return qps.values().stream()
                .filter(qp -> sideOf(qp).equals(side.subject()) && !partners.containsKey(qp.subject()))
                .toList();
    }

    private static String sideOf(Statement qp) {
        return qp.word("on", qp.subject());
    }
}
