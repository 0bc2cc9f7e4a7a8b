package io.jrxe.engine.provider;

import java.util.Map;

/**
 * What has passed through the port, in more detail than the device's counters give. Bytes count from a packet's BTH to its
 * ICRC. CM messages are counted by the names of their types, such as {@code REQ}; a retry also counts as sent, and a duplicate
 * as received.
 */
public record PortTraffic(
        long bytesSent,
        long bytesReceived,
        long multicastSent,
        long multicastReceived,
        Map<String, Long> cmSent,
        Map<String, Long> cmRetries,
        Map<String, Long> cmReceived,
        Map<String, Long> cmDuplicates) {}
