package io.jrxe.analyzer.replay;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.text.Words;
import io.jrxe.wire.Syndrome;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Scripts in which the requester sends again: after a loss, into silence, or after an RNR NAK. */
final class LossScripts {
    private static final int MAX_RETRY_COUNT = 7;

    /** An rnr_retry of 7 means for ever. */
    private static final int MAX_RNR_ROUNDS = 7;

    private static final int MAX_READS = 64;

    private LossScripts() {}

    static Stream<ScriptText> lostRequest(Excerpt excerpt) {
        boolean nak = excerpt.answers(0).anyMatch(packet -> packet.syndrome() == Syndrome.PSN_SEQUENCE_ERROR);
        return Stream.ofNullable(Stage.of(excerpt, 1, nak ? 1 : 0))
                .map(stage -> nak ? withNak(stage) : withTimeout(stage));
    }

    private static ScriptText withNak(Stage stage) {
        ScriptText script = stage.declare("A request is lost, and a NAK asks for it", "", stage.receives());
        script.say("The network loses this packet once.")
                .line("fault requester drop psn=" + stage.excerpt.psn(0) + " nth=1");
        stage.post(script, "");
        script.line(stage.request(0) + " lost");
        script.say("The next packet shows the responder the gap.").line(stage.response("NAK_SEQUENCE_ERROR", 0));
        return recovered(stage, script.say("The requester goes back to it.").line(stage.request(0)));
    }

    private static ScriptText withTimeout(Stage stage) {
        ScriptText script = stage.declare("A request is lost, and only the timer notices", "", stage.receives());
        script.say(
                stage.excerpt.finding.code() == Code.TIMEOUT
                        ? "The capture cannot tell whether the request or its answer was lost. Here it is the request."
                        : "The network loses this packet once, and nothing after it arrives to show the gap.");
        int from = stage.struck.isRead() ? stage.struck.first() : 0;
        int burst = stage.struck.isRead() ? 1 : stage.struck.last() + 1;
        script.line("fault requester drop after=" + requestsBefore(stage, from) + " count=" + burst);
        stage.post(script, "");
        script.line(stage.request(from) + " lost");
        return recovered(
                stage,
                script.say("The ACK timeout passes, and the requester sends it again.")
                        .line(stage.request(from)));
    }

    private static int requestsBefore(Stage stage, int offset) {
        return offset
                - stage.struck.first()
                + stage.before.stream()
                        .mapToInt(work -> work.isRead() ? 1 : work.packets())
                        .sum();
    }

    private static ScriptText recovered(Stage stage, ScriptText script) {
        stage.complete(script.say("The application sees only a delay."), "SUCCESS");
        return script;
    }

    static Stream<ScriptText> lostResponse(Excerpt excerpt) {
        // A later ACK would stand in for a lost one, but nothing stands in for a READ's or an atomic's response.
        return Stream.ofNullable(Stage.of(excerpt, 0, 1))
                .flatMap(stage -> Stream.ofNullable(
                        stage.struck.operation().needsResponderResource() ? stage : Stage.of(excerpt, 0, 0)))
                .map(stage -> {
                    ScriptText script = stage.declare("A response is lost", "", stage.receives());
                    loseResponse(stage, script);
                    return recovered(stage, script);
                });
    }

    private static void loseResponse(Stage stage, ScriptText script) {
        Work struck = stage.struck;
        int lost = struck.isRead() ? 0 : struck.last();
        script.say("The responder does the work, and the network loses its answer once.")
                .line("fault responder drop psn=" + stage.excerpt.psn(lost) + " nth=1");
        stage.post(script, "");
        script.line(stage.request(struck.isRead() ? struck.first() : lost))
                .line(stage.response(responseName(struck), lost) + " lost")
                .say("The requester asks again.")
                .line(stage.request(lost));
    }

    private static String responseName(Work work) {
        if (work.isRead()) {
            return "READ_RESPONSE_"
                    + (work.packets() == 1
                            ? "ONLY"
                            : work.first() == 0 ? "FIRST" : work.last() == 0 ? "LAST" : "MIDDLE");
        }
        return work.verb().matches("SEND|WRITE")
                ? "ACK"
                : work.operation().isAtomic() ? "ATOMIC_ACKNOWLEDGE" : "READ_RESPONSE_ONLY";
    }

    static Stream<ScriptText> unanswered(Excerpt excerpt) {
        int implied = excerpt.requester.work().impliedRetryCount();
        int retries = implied < 0 ? MAX_RETRY_COUNT : Math.min(implied, MAX_RETRY_COUNT);
        return Stream.ofNullable(Stage.of(excerpt, 1, 0)).map(stage -> {
            int from = stage.struck.isRead() ? stage.struck.first() : 0;
            ScriptText script = stage.declare(
                    "Nothing answers, and the requester gives up", " retry_cnt=" + retries, stage.receives());
            script.say("From this packet on, nothing gets through.")
                    .line("fault requester drop after=" + requestsBefore(stage, from));
            stage.post(script, "");
            script.line(stage.request(from) + " lost");
            for (int i = 1; i <= retries; i++) {
                (i == 1 ? script.say("Each timeout brings a resend.") : script).line(stage.request(from) + " lost");
            }
            stage.complete(script.say("The retries are used up."), "RETRY_EXC_ERR");
            return script.line("expect qp requester ERR");
        });
    }

    /** The responder has forgotten the READ whose response was lost, since more were outstanding than it holds. */
    static Stream<ScriptText> forgottenRead(Excerpt excerpt) {
        List<Packet> replayed = excerpt.responses.subList(
                excerpt.responsesBeforeResend < 0 ? excerpt.responses.size() : excerpt.responsesBeforeResend,
                excerpt.responses.size());
        int answeredAgain = Stage.count(
                Work.of(excerpt), work -> replayed.stream().anyMatch(packet -> work.covers(excerpt.offset(packet))));
        int negotiated = excerpt.requester.negotiatedDepth();
        int held = negotiated > 0 ? negotiated : Math.max(1, answeredAgain);
        return Stream.ofNullable(Stage.of(excerpt, 0, MAX_READS)).map(stage -> {
            ScriptText script = stage.declare(
                    "A response is lost when more READs are outstanding than the responder holds",
                    "",
                    " ird=" + held + stage.receives());
            loseResponse(stage, script);
            stage.complete(
                    script.say("Later requests have taken its slot, so the responder can never answer it."),
                    "RETRY_EXC_ERR");
            return script;
        });
    }

    static Stream<ScriptText> receiverNotReady(Excerpt excerpt) {
        List<Packet> naks = excerpt.answers(0)
                .filter(packet -> Syndrome.kind(packet.syndrome()) == Syndrome.Kind.RNR_NAK)
                .toList();
        return Stream.ofNullable(naks.isEmpty() ? null : receiverNotReady(Stage.of(excerpt, 0, 0), naks));
    }

    private static @Nullable ScriptText receiverNotReady(@Nullable Stage stage, List<Packet> naks) {
        if (stage == null) {
            return null;
        }
        boolean failed = stage.excerpt.finding.severity() == Severity.ERROR;
        int rounds = Math.min(naks.size(), MAX_RNR_ROUNDS);
        int timer = Syndrome.code(naks.get(0).syndrome());
        ScriptText script = stage.declare(
                failed ? "No receive is ever posted" : "A receive is posted late",
                failed ? " rnr_retry=" + (rounds - 1) : "",
                " min_rnr_timer=" + timer);
        stage.post(
                script.say(
                        "The responder has no receive. The capture has " + Words.count(naks.size(), "RNR NAK") + "."),
                "");
        for (int i = 0; i < rounds; i++) {
            script.line(stage.request(0)).line(stage.response("RNR_NAK", 0) + " timer=" + timer);
        }
        if (failed) {
            stage.complete(script.say("The requester has used up its rnr_retry."), "RNR_RETRY_EXC_ERR");
            return script;
        }
        script.say("At last the application posts one.")
                .line("post responder RECV length=" + stage.struck.length(stage.mtu))
                .line(stage.request(0));
        return recovered(stage, script);
    }
}
