package io.jrxe.lab;

import java.time.Duration;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * Messages from one NIC to another over RC, as fast as they may go.
 *
 * @param from where the payload comes from, even if it is {@code to} that asks for it with a READ
 * @param size of each message
 * @param bytes after how much payload the flow ends, if it does
 * @param depth how many messages each QP keeps posted; by default up to 16 MiB of them
 * @param timeout the QPs' code for the ACK timeout
 */
public record Flow(
        String from,
        String to,
        Operation operation,
        int size,
        Duration start,
        OptionalLong bytes,
        int qps,
        int priority,
        OptionalInt depth,
        int timeout) {
    public enum Operation {
        WRITE,
        SEND,
        READ
    }
}
