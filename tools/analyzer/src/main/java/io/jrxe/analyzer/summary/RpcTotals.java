package io.jrxe.analyzer.summary;

/**
 * The RPC-over-RDMA calls of one end of a connection, and what became of them.
 *
 * @param direction which of the connection's directions made them: 0 or 1
 * @param granted the credits of the last reply, or -1
 * @param nanosAtLimit how long every credit was in use
 * @param tied the READs and WRITEs that went to a chunk of one of these calls
 * @param untied those that went elsewhere, as to the chunks of calls before the capture began
 * @param complete whether the capture shows every header, without which calls seem to be outstanding that are not
 */
public record RpcTotals(
        int direction,
        long calls,
        long replies,
        long errors,
        int peakOutstanding,
        long granted,
        long nanosAtLimit,
        long tied,
        long untied,
        boolean complete) {}
