package io.jrxe.analyzer.replay;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.Report;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes scripts that act out a finding. What they expect comes from the capture, so one that passes shows that its
 * cause would have had that effect.
 */
public final class Replays {
    /** The words by which such a script says, near its start, where it came from. */
    public static final String MARK = ScriptText.MARK;

    private Replays() {}

    /** Whether the finding is about one exchange of a reliable connection, and of a kind that a script can act out. */
    public static boolean canReplay(Report report, Finding finding) {
        return writer(finding.code()) != null
                && finding.connection() > 0
                && finding.psn() >= 0
                && report.connection(finding.connection()).service().endsWith("RC");
    }

    /** The texts to try, the likeliest first. This reads the capture again. */
    public static List<String> candidates(Analysis analysis, Report report, Finding finding) throws IOException {
        Function<Excerpt, Stream<ScriptText>> writer = writer(finding.code());
        if (writer == null || !canReplay(report, finding)) {
            return List.of();
        }
        return writer.apply(new Excerpt(analysis, report.connection(finding.connection()), finding))
                .map(ScriptText::toString)
                .toList();
    }

    private static @Nullable Function<Excerpt, Stream<ScriptText>> writer(Code code) {
        return switch (code) {
            case REQUEST_LOST, TIMEOUT -> LossScripts::lostRequest;
            case RESPONSE_LOST -> LossScripts::lostResponse;
            case UNANSWERED -> LossScripts::unanswered;
            case RECEIVER_NOT_READY -> LossScripts::receiverNotReady;
            case IRD_EXCEEDED ->
                excerpt -> Stream.concat(
                        RefusalScripts.of(excerpt),
                        excerpt.responsesBeforeResend < 0 ? Stream.empty() : LossScripts.forgottenRead(excerpt));
            case INVALID_REQUEST,
                    REMOTE_ACCESS_ERROR,
                    REMOTE_OPERATIONAL_ERROR,
                    MTU_MISMATCH,
                    RPC_CHUNK_INVALIDATED,
                    RPC_CHUNK_OVERRUN -> RefusalScripts::of;
            case CM_REJECTED -> CmScripts::rejected;
            case CM_RETRY -> CmScripts::repeated;
            default -> null;
        };
    }
}
