package io.jrxe.engine.core.transport;

import io.jrxe.verbs.WcStatus;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Every point on which implementations differ, as data.
 *
 * @param roundsDepthsUp IRD and ORD become powers of two
 * @param overwritesBusySlot a READ or atomic beyond IRD takes the oldest slot, and draws no NAK
 * @param replayResumesMidMessage a partial READ replay opens with MIDDLE or LAST, not FIRST or ONLY
 * @param silentAfterRnrNak no sequence NAK follows an RNR NAK
 * @param acknowledgesEveryDuplicate also without AckReq, and with a PSN that ignores trailing READs
 * @param usesCredits end-to-end credits are advertised and obeyed
 * @param retryCountSevenIsUnlimited as {@code rnr_retry} 7 is everywhere
 * @param timerTickNanos timers are rounded up to multiples of this
 * @param maxUnacknowledgedPsns the requester pauses beyond this many
 * @param ackRequestInterval a long message asks for an ACK once in this many packets
 * @param halfWindowIsDuplicate a PSN exactly 2^23 away counts as a duplicate
 * @param dropsReservedOpcodes in silence, with no NAK
 * @param reservedSyndromeStatus the failure for a reserved NAK code, or null to drop the packet
 * @param badResponseStatus the failure for the wrong kind of response
 * @param alwaysReportsDrain {@code SQ_DRAINED} is raised even unasked
 * @param migrationRequest the MigReq bit of every packet
 * @param hasSendQueueErrorState a send error on UC or UD leads to SQE, and not to ERR
 * @param alwaysFencesInvalidation a local invalidation waits for all earlier work, fenced or not
 * @param badInvalidationStatus the failure of a receive whose SEND names a key that cannot be invalidated
 * @param substitutesQueueKey a Q_Key with its top bit set stands for the QP's own
 * @param reportsShortDatagramBuffer a datagram that does not fit fails its receive, and is not just dropped
 * @param checksEveryLength also that a READ or atomic has no payload, and that a WRITE ending in a whole MTU is complete
 * @param checksAlignmentBeforeKey which NAK an atomic with both faults draws
 * @param countsFailedInvalidation a SEND whose key cannot be invalidated raises the MSN
 * @param refusesUnreadableReplay a repeated READ whose key is gone draws a NAK, and is not just dropped (read_reply in
 *     rxe_resp.c)
 * @param checksWholeSges an SGE must lie in its region, and not only the bytes that are used (copy_data in rxe_mr.c)
 * @param refusals what differs from the table in {@link ResponderFault}
 */
public record Rules(
        boolean roundsDepthsUp,
        boolean overwritesBusySlot,
        boolean replayResumesMidMessage,
        boolean silentAfterRnrNak,
        boolean acknowledgesEveryDuplicate,
        boolean usesCredits,
        boolean retryCountSevenIsUnlimited,
        long timerTickNanos,
        int maxUnacknowledgedPsns,
        int ackRequestInterval,
        boolean halfWindowIsDuplicate,
        boolean dropsReservedOpcodes,
        @Nullable WcStatus reservedSyndromeStatus,
        WcStatus badResponseStatus,
        boolean alwaysReportsDrain,
        boolean migrationRequest,
        boolean hasSendQueueErrorState,
        boolean alwaysFencesInvalidation,
        WcStatus badInvalidationStatus,
        boolean substitutesQueueKey,
        boolean reportsShortDatagramBuffer,
        boolean checksEveryLength,
        boolean checksAlignmentBeforeKey,
        boolean countsFailedInvalidation,
        boolean refusesUnreadableReplay,
        boolean checksWholeSges,
        Map<ResponderFault, ResponderFault.Outcome> refusals) {

    /** The specification. */
    public static final Rules STRICT = new Rules(
            /* roundsDepthsUp= */ false,
            /* overwritesBusySlot= */ false,
            /* replayResumesMidMessage= */ false,
            /* silentAfterRnrNak= */ true,
            /* acknowledgesEveryDuplicate= */ false,
            /* usesCredits= */ true,
            /* retryCountSevenIsUnlimited= */ false,
            /* timerTickNanos= */ 1,
            /* maxUnacknowledgedPsns= */ Psn.WINDOW,
            /* ackRequestInterval= */ 32,
            /* halfWindowIsDuplicate= */ false,
            /* dropsReservedOpcodes= */ false,
            /* reservedSyndromeStatus= */ null,
            /* badResponseStatus= */ WcStatus.BAD_RESP_ERR,
            /* alwaysReportsDrain= */ false,
            /* migrationRequest= */ true,
            /* hasSendQueueErrorState= */ true,
            /* alwaysFencesInvalidation= */ false,
            /* badInvalidationStatus= */ WcStatus.MW_BIND_ERR,
            /* substitutesQueueKey= */ true,
            /* reportsShortDatagramBuffer= */ true,
            /* checksEveryLength= */ true,
            /* checksAlignmentBeforeKey= */ true,
            /* countsFailedInvalidation= */ true,
            /* refusesUnreadableReplay= */ false,
            /* checksWholeSges= */ true,
            Map.of());

    /** Linux 6.12's rxe at 250 ticks a second, without its plain bugs and missing features. */
    public static final Rules LINUX = new Rules(
            /* roundsDepthsUp= */ true,
            /* overwritesBusySlot= */ true,
            /* replayResumesMidMessage= */ true,
            /* silentAfterRnrNak= */ false,
            /* acknowledgesEveryDuplicate= */ true,
            /* usesCredits= */ false,
            /* retryCountSevenIsUnlimited= */ true,
            /* timerTickNanos= */ 4_000_000,
            /* maxUnacknowledgedPsns= */ 128,
            /* ackRequestInterval= */ 66,
            /* halfWindowIsDuplicate= */ true,
            /* dropsReservedOpcodes= */ true,
            /* reservedSyndromeStatus= */ WcStatus.REM_OP_ERR,
            /* badResponseStatus= */ WcStatus.FATAL_ERR,
            /* alwaysReportsDrain= */ true,
            /* migrationRequest= */ false,
            /* hasSendQueueErrorState= */ false,
            /* alwaysFencesInvalidation= */ true,
            /* badInvalidationStatus= */ WcStatus.REM_INV_REQ_ERR,
            /* substitutesQueueKey= */ false,
            /* reportsShortDatagramBuffer= */ false,
            /* checksEveryLength= */ false,
            /* checksAlignmentBeforeKey= */ false,
            /* countsFailedInvalidation= */ false,
            /* refusesUnreadableReplay= */ true,
            /* checksWholeSges= */ false,
            Map.of(
                    ResponderFault.ACCESS_VIOLATION,
                    new ResponderFault.Outcome(Syndrome.REMOTE_ACCESS_ERROR, WcStatus.REM_ACCESS_ERR),
                    ResponderFault.RECEIVE_TOO_SMALL,
                    new ResponderFault.Outcome(Syndrome.REMOTE_OPERATIONAL_ERROR, WcStatus.LOC_QP_OP_ERR),
                    ResponderFault.BAD_RECEIVE_MEMORY,
                    new ResponderFault.Outcome(Syndrome.REMOTE_OPERATIONAL_ERROR, WcStatus.LOC_QP_OP_ERR)));

    ResponderFault.Outcome outcomeOf(ResponderFault fault) {
        return refusals.getOrDefault(fault, fault.specifiedOutcome());
    }

    /** The IRD or ORD that asking for this one gives. */
    int grantedDepth(int asked) {
        return roundsDepthsUp && asked > 1 ? Integer.highestOneBit(asked - 1) << 1 : asked;
    }

    long roundUpToTick(long nanos) {
        return (nanos + timerTickNanos - 1) / timerTickNanos * timerTickNanos;
    }
}
