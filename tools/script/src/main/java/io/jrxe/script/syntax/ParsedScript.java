package io.jrxe.script.syntax;

import io.jrxe.verbs.QpType;
import io.jrxe.wire.Service;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A script that has been read and checked.
 *
 * @param introduction the comments before the first statement
 * @param conclusion those after the last
 */
public record ParsedScript(
        String title, List<String> introduction, List<Statement> statements, List<String> conclusion) {
    /**
     * Reads a script.
     *
     * @param settings each is {@code [NAME.]FIELD=VALUE}, and replaces what one or all nodes and QPs declare
     * @param faults each is {@code [NODE:]RULE}, and starts on one or all nodes before the first action
     */
    public static ParsedScript parse(String source, String text, List<String> settings, List<String> faults) {
        return new Parser(source).parse(text, settings, faults);
    }

    public List<Statement> all(Form... forms) {
        List<Form> wanted = List.of(forms);
        // Each line is checked against the declarations, which are few and come first.
        boolean declarations = wanted.stream().allMatch(Form::isDeclaration);
        return statements.stream()
                .takeWhile(statement -> !declarations || statement.form().isDeclaration())
                .filter(statement -> wanted.contains(statement.form()))
                .toList();
    }

    /** The declaration of the QP that this one is connected to. For a UD QP that has no partner, that is its own. */
    public Statement partnerOf(String qp) {
        return new Pairing(this).partnerOf(qp);
    }

    /** Unless it is declared, a QP's type is the one that suits its partner's. */
    public QpType typeOf(String qp) {
        Pairing pairing = new Pairing(this);
        Statement partner = pairing.partnerOf(qp);
        String suited = switch (partner.word("type", "RC")) {
            case "XRC_SEND" -> "XRC_RECV";
            case "XRC_RECV" -> "XRC_SEND";
            default -> partner.word("type", "RC");
        };
        return QpType.valueOf(pairing.declarationOf(qp).word("type", suited));
    }

    public Service serviceOf(String qp) {
        return Service.valueOf(typeOf(qp).name().split("_", -1)[0]);
    }

    /** The nodes whose first QP the connection manager connects: those that listen or connect, and their partners. */
    public Set<String> usersOfCm() {
        Pairing pairing = new Pairing(this);
        return all(Form.LISTEN, Form.CONNECT).stream()
                .flatMap(call -> Stream.of(
                        call.subject(), pairing.partnerOf(call.subject()).subject()))
                .collect(Collectors.toSet());
    }
}
