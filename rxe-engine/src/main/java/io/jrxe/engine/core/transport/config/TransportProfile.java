package io.jrxe.engine.core.transport.config;

import io.jrxe.verbs.WcStatus;
import io.jrxe.wire.Psn;

/** Every point on which implementations differ, as a table: each line gives the strict value, and then Linux's. The last few lines
 * are ConnectX's, which is strict otherwise. */
public enum TransportProfile {
    /** The specification. */
    STRICT,
    /** Linux 6.12's rxe at 250 ticks a second, without its plain bugs and missing features. */
    LINUX,
    /** What has been published of NVIDIA's adapters; docs/reference/profiles.md has the sources. */
    CONNECTX;

    // ---- The QP

    // max_rd_atomic and max_dest_rd_atomic become powers of two.
    public final boolean roundsDepthsUp = pick(false, true);
    // Timers are rounded up to multiples of this.
    public final long timerTickNanos = pick(1L, 4_000_000L);
    // SQ_DRAINED is raised even unasked.
    public final boolean alwaysReportsDrain = pick(false, true);
    // A send error on UC or UD leads to SQE, and not to ERR.
    public final boolean hasSendQueueErrorState = pick(true, false);
    // The MigReq bit of every packet.
    public final boolean migrationRequest = pick(true, false);
    // End-to-end credits are advertised and obeyed.
    public final boolean usesCredits = pick(true, false);
    // An SGE must lie in its region, and not only the bytes that are used (copy_data in rxe_mr.c).
    public final boolean checksWholeSges = pick(true, false);
    // A reserved opcode is dropped in silence, and draws no NAK.
    public final boolean dropsReservedOpcodes = pick(false, true);

    // ---- The requester

    // The requester pauses when this many PSNs are unacknowledged.
    public final int maxUnacknowledgedPsns = pick(Psn.WINDOW, 128);
    // A long message asks for an ACK once in this many packets.
    public final int ackRequestInterval = pick(32, 66);
    // A local invalidation waits for all earlier work, fenced or not.
    public final boolean alwaysFencesInvalidation = pick(false, true);
    // A Q_Key with its top bit set stands for the QP's own.
    public final boolean substitutesQueueKey = pick(true, false);

    // ---- The completer

    // A retry_cnt of 7 means no limit, as an rnr_retry of 7 does everywhere.
    public final boolean retryCountSevenIsUnlimited = pick(false, true);
    // A NAK with a reserved code fails the request with REM_OP_ERR, and is not just dropped.
    public final boolean failsOnReservedSyndrome = pick(false, true);
    // The failure for the wrong kind of response.
    public final WcStatus badResponseStatus = pick(WcStatus.BAD_RESP_ERR, WcStatus.FATAL_ERR);

    // ---- The responder

    // A READ or atomic beyond max_dest_rd_atomic takes the oldest slot, and draws no NAK.
    public final boolean overwritesBusySlot = pick(false, true);
    // A PSN exactly 2^23 away counts as a duplicate.
    public final boolean halfWindowIsDuplicate = pick(false, true);
    // A duplicate draws an ACK without AckReq too, and its PSN ignores trailing READs.
    public final boolean acknowledgesEveryDuplicate = pick(false, true);
    // A partial READ replay opens with MIDDLE or LAST, not FIRST or ONLY.
    public final boolean replayResumesMidMessage = pick(false, true);
    // A repeated READ whose key is gone draws a NAK, and is not just dropped (read_reply in rxe_resp.c).
    public final boolean refusesUnreadableReplay = pick(false, true);
    // No sequence NAK follows an RNR NAK.
    public final boolean silentAfterRnrNak = pick(true, false);
    // A READ or atomic must have no payload, and a WRITE that ends in a whole MTU must be complete.
    public final boolean checksEveryLength = pick(true, false);
    // An atomic that is misaligned and has a bad key draws the NAK for its alignment.
    public final boolean checksAlignmentBeforeKey = pick(true, false);
    // The failure of the receive that a WRITE with immediate data has taken, if its key is refused.
    public final WcStatus accessViolationStatus = pick(WcStatus.LOC_ACCESS_ERR, WcStatus.REM_ACCESS_ERR);
    // A receive that is too small or has a bad key fails with LOC_QP_OP_ERR and an operational NAK.
    public final boolean receiveFaultsAreOperational = pick(false, true);
    // A UC SEND that does not fit its receive stops the QP, and is not just abandoned.
    public final boolean stopsUcAtShortReceive = pick(false, true);
    // A datagram that does not fit fails its receive, and is not just dropped.
    public final boolean reportsShortDatagramBuffer = pick(true, false);
    // The failure of a receive whose SEND names a key that cannot be invalidated.
    public final WcStatus badInvalidationStatus = pick(WcStatus.MW_BIND_ERR, WcStatus.REM_INV_REQ_ERR);
    // A SEND whose key cannot be invalidated raises the MSN.
    public final boolean countsFailedInvalidation = pick(true, false);

    // ---- ConnectX

    // A WRITE's range is checked a packet at a time, so the packets before a bad one are stored.
    public final boolean checksWritesByPacket = isConnectX();
    // Resends come early and at growing intervals, before the regular timeouts.
    public final boolean backsOff = isConnectX();
    // The step to RTR fails for a peer that would not answer ARP.
    public final boolean resolvesPeerAtRtr = isConnectX();

    /** The max_rd_atomic or max_dest_rd_atomic that asking for this one gives. */
    public int grantedDepth(int asked) {
        return roundsDepthsUp && asked > 1 ? Integer.highestOneBit(asked - 1) << 1 : asked;
    }

    public long roundUpToTick(long nanos) {
        return (nanos + timerTickNanos - 1) / timerTickNanos * timerTickNanos;
    }

    private boolean isConnectX() {
        return name().equals("CONNECTX");
    }

    /** It goes by the name because the constants are not yet assigned while their fields are filled. */
    private <T> T pick(T strict, T linux) {
        return name().equals("LINUX") ? linux : strict;
    }
}
