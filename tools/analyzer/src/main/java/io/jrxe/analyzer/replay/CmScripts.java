package io.jrxe.analyzer.replay;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmReasons;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.util.List;
import java.util.stream.Stream;

/** Scripts in which connecting fails or takes a second try. */
final class CmScripts {
    private CmScripts() {}

    private static List<CmView> messages(Excerpt excerpt) {
        return excerpt.evidence.stream()
                .flatMap(packet -> Stream.ofNullable(packet.cm()))
                .toList();
    }

    private static ScriptText declare(Excerpt excerpt, String title) {
        return new ScriptText(excerpt.finding, title).line("node client").line("node server");
    }

    static Stream<ScriptText> rejected(Excerpt excerpt) {
        return messages(excerpt).stream()
                .filter(message -> message.type() == CmType.REJ)
                .map(message -> (int) message.get(CmField.REASON))
                .filter(reason -> reason == CmReasons.INVALID_SERVICE_ID || reason == CmReasons.CONSUMER_REJECT)
                .limit(1)
                .map(reason -> {
                    ScriptText script = declare(excerpt, "The connection is rejected");
                    if (reason == CmReasons.INVALID_SERVICE_ID) {
                        script.say("Nothing listens on the server's port.")
                                .line("connect client")
                                .line("client > server CM_REQ");
                    } else {
                        request(script.say("The server's application turns the request down."))
                                .line("reject server");
                    }
                    return script.line("server > client CM_REJ reason=" + reason)
                            .line("expect event client REJECTED reason=" + reason);
                });
    }

    private static ScriptText request(ScriptText script) {
        return script.line("listen server")
                .line("connect client")
                .line("client > server CM_REQ")
                .line("expect event server CONNECT_REQUEST");
    }

    static Stream<ScriptText> repeated(Excerpt excerpt) {
        // A note is about a late REP, and names the REQ only as the start of the wait.
        CmType type = excerpt.finding.severity() == Severity.NOTE
                ? CmType.REP
                : excerpt.evidence.stream()
                        .map(Packet::cm)
                        .flatMap(Stream::ofNullable)
                        .map(CmView::type)
                        .findFirst()
                        .orElse(CmType.MRA);
        boolean failed = excerpt.finding.severity() == Severity.ERROR;
        String loss = failed
                ? "Every " + type + " is lost."
                : "The capture fits the loss of the first " + type + ". A lost or late answer looks much the same.";
        ScriptText script = declare(excerpt, "The CM repeats its " + type);
        String rule = " drop qp=1" + (failed ? "" : " nth=1");
        switch (type) {
            case REQ -> {
                script.line("listen server")
                        .say(loss)
                        .line("fault client" + rule)
                        .line("connect client")
                        .line("client > server CM_REQ lost");
                script.say("The CM's timer sends it again.").line("client > server CM_REQ" + (failed ? " lost" : ""));
                script.line(failed ? "expect event client UNREACHABLE" : "expect event server CONNECT_REQUEST");
            }
            case REP -> {
                request(script)
                        .say(loss)
                        .line("fault server" + rule)
                        .line("accept server")
                        .line("server > client CM_REP lost");
                script.say("The CM's timer sends it again.").line("server > client CM_REP" + (failed ? " lost" : ""));
                script.line(failed ? "expect event client UNREACHABLE" : "expect event client ESTABLISHED");
            }
            case DREQ -> {
                request(script)
                        .line("accept server")
                        .line("client > server CM_RTU")
                        .line("expect event server ESTABLISHED");
                script.say(loss)
                        .line("fault client" + rule)
                        .line("disconnect client")
                        .line("client > server CM_DREQ lost");
                script.say("The CM's timer sends it again.")
                        .line("client > server CM_DREQ")
                        .line("expect event server DISCONNECTED");
            }
            default -> {
                return Stream.empty();
            }
        }
        return Stream.of(script);
    }
}
