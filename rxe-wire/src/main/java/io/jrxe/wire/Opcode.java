package io.jrxe.wire;

import static io.jrxe.wire.Header.AETH;
import static io.jrxe.wire.Header.ATOMIC_ACK_ETH;
import static io.jrxe.wire.Header.ATOMIC_ETH;
import static io.jrxe.wire.Header.CNP_RESERVED;
import static io.jrxe.wire.Header.DETH;
import static io.jrxe.wire.Header.FETH;
import static io.jrxe.wire.Header.IETH;
import static io.jrxe.wire.Header.IMMDT;
import static io.jrxe.wire.Header.RETH;
import static io.jrxe.wire.Header.XRCETH;
import static io.jrxe.wire.Operation.ACKNOWLEDGE;
import static io.jrxe.wire.Operation.ATOMIC_ACKNOWLEDGE;
import static io.jrxe.wire.Operation.ATOMIC_WRITE;
import static io.jrxe.wire.Operation.COMPARE_SWAP;
import static io.jrxe.wire.Operation.CONGESTION_NOTIFICATION;
import static io.jrxe.wire.Operation.FETCH_ADD;
import static io.jrxe.wire.Operation.FLUSH;
import static io.jrxe.wire.Operation.RDMA_READ_REQUEST;
import static io.jrxe.wire.Operation.RDMA_READ_RESPONSE;
import static io.jrxe.wire.Operation.RDMA_WRITE;
import static io.jrxe.wire.Operation.SEND;
import static io.jrxe.wire.Position.FIRST;
import static io.jrxe.wire.Position.LAST;
import static io.jrxe.wire.Position.MIDDLE;
import static io.jrxe.wire.Position.ONLY;

import org.jspecify.annotations.Nullable;

/** The opcode table: each opcode's operation, place in the message and extension headers. */
// Ordinals index private tables only, and the offsets never change after construction.
@SuppressWarnings({"EnumOrdinal", "ImmutableEnumChecker"})
public enum Opcode {
    RC_SEND_FIRST(0x00, SEND, FIRST),
    RC_SEND_MIDDLE(0x01, SEND, MIDDLE),
    RC_SEND_LAST(0x02, SEND, LAST),
    RC_SEND_LAST_WITH_IMMEDIATE(0x03, SEND, LAST, IMMDT),
    RC_SEND_ONLY(0x04, SEND, ONLY),
    RC_SEND_ONLY_WITH_IMMEDIATE(0x05, SEND, ONLY, IMMDT),
    RC_RDMA_WRITE_FIRST(0x06, RDMA_WRITE, FIRST, RETH),
    RC_RDMA_WRITE_MIDDLE(0x07, RDMA_WRITE, MIDDLE),
    RC_RDMA_WRITE_LAST(0x08, RDMA_WRITE, LAST),
    RC_RDMA_WRITE_LAST_WITH_IMMEDIATE(0x09, RDMA_WRITE, LAST, IMMDT),
    RC_RDMA_WRITE_ONLY(0x0A, RDMA_WRITE, ONLY, RETH),
    RC_RDMA_WRITE_ONLY_WITH_IMMEDIATE(0x0B, RDMA_WRITE, ONLY, RETH, IMMDT),
    RC_RDMA_READ_REQUEST(0x0C, RDMA_READ_REQUEST, ONLY, RETH),
    RC_RDMA_READ_RESPONSE_FIRST(0x0D, RDMA_READ_RESPONSE, FIRST, AETH),
    RC_RDMA_READ_RESPONSE_MIDDLE(0x0E, RDMA_READ_RESPONSE, MIDDLE),
    RC_RDMA_READ_RESPONSE_LAST(0x0F, RDMA_READ_RESPONSE, LAST, AETH),
    RC_RDMA_READ_RESPONSE_ONLY(0x10, RDMA_READ_RESPONSE, ONLY, AETH),
    RC_ACKNOWLEDGE(0x11, ACKNOWLEDGE, ONLY, AETH),
    RC_ATOMIC_ACKNOWLEDGE(0x12, ATOMIC_ACKNOWLEDGE, ONLY, AETH, ATOMIC_ACK_ETH),
    RC_COMPARE_SWAP(0x13, COMPARE_SWAP, ONLY, ATOMIC_ETH),
    RC_FETCH_ADD(0x14, FETCH_ADD, ONLY, ATOMIC_ETH),
    RC_SEND_LAST_WITH_INVALIDATE(0x16, SEND, LAST, IETH),
    RC_SEND_ONLY_WITH_INVALIDATE(0x17, SEND, ONLY, IETH),
    RC_FLUSH(0x1C, FLUSH, ONLY, FETH, RETH),
    RC_ATOMIC_WRITE(0x1D, ATOMIC_WRITE, ONLY, RETH),

    UC_SEND_FIRST(0x20, SEND, FIRST),
    UC_SEND_MIDDLE(0x21, SEND, MIDDLE),
    UC_SEND_LAST(0x22, SEND, LAST),
    UC_SEND_LAST_WITH_IMMEDIATE(0x23, SEND, LAST, IMMDT),
    UC_SEND_ONLY(0x24, SEND, ONLY),
    UC_SEND_ONLY_WITH_IMMEDIATE(0x25, SEND, ONLY, IMMDT),
    UC_RDMA_WRITE_FIRST(0x26, RDMA_WRITE, FIRST, RETH),
    UC_RDMA_WRITE_MIDDLE(0x27, RDMA_WRITE, MIDDLE),
    UC_RDMA_WRITE_LAST(0x28, RDMA_WRITE, LAST),
    UC_RDMA_WRITE_LAST_WITH_IMMEDIATE(0x29, RDMA_WRITE, LAST, IMMDT),
    UC_RDMA_WRITE_ONLY(0x2A, RDMA_WRITE, ONLY, RETH),
    UC_RDMA_WRITE_ONLY_WITH_IMMEDIATE(0x2B, RDMA_WRITE, ONLY, RETH, IMMDT),

    UD_SEND_ONLY(0x64, SEND, ONLY, DETH),
    UD_SEND_ONLY_WITH_IMMEDIATE(0x65, SEND, ONLY, DETH, IMMDT),

    CNP(0x81, CONGESTION_NOTIFICATION, ONLY, CNP_RESERVED),

    XRC_SEND_FIRST(0xA0, SEND, FIRST, XRCETH),
    XRC_SEND_MIDDLE(0xA1, SEND, MIDDLE, XRCETH),
    XRC_SEND_LAST(0xA2, SEND, LAST, XRCETH),
    XRC_SEND_LAST_WITH_IMMEDIATE(0xA3, SEND, LAST, XRCETH, IMMDT),
    XRC_SEND_ONLY(0xA4, SEND, ONLY, XRCETH),
    XRC_SEND_ONLY_WITH_IMMEDIATE(0xA5, SEND, ONLY, XRCETH, IMMDT),
    XRC_RDMA_WRITE_FIRST(0xA6, RDMA_WRITE, FIRST, XRCETH, RETH),
    XRC_RDMA_WRITE_MIDDLE(0xA7, RDMA_WRITE, MIDDLE, XRCETH),
    XRC_RDMA_WRITE_LAST(0xA8, RDMA_WRITE, LAST, XRCETH),
    XRC_RDMA_WRITE_LAST_WITH_IMMEDIATE(0xA9, RDMA_WRITE, LAST, XRCETH, IMMDT),
    XRC_RDMA_WRITE_ONLY(0xAA, RDMA_WRITE, ONLY, XRCETH, RETH),
    XRC_RDMA_WRITE_ONLY_WITH_IMMEDIATE(0xAB, RDMA_WRITE, ONLY, XRCETH, RETH, IMMDT),
    XRC_RDMA_READ_REQUEST(0xAC, RDMA_READ_REQUEST, ONLY, XRCETH, RETH),
    XRC_RDMA_READ_RESPONSE_FIRST(0xAD, RDMA_READ_RESPONSE, FIRST, AETH),
    XRC_RDMA_READ_RESPONSE_MIDDLE(0xAE, RDMA_READ_RESPONSE, MIDDLE),
    XRC_RDMA_READ_RESPONSE_LAST(0xAF, RDMA_READ_RESPONSE, LAST, AETH),
    XRC_RDMA_READ_RESPONSE_ONLY(0xB0, RDMA_READ_RESPONSE, ONLY, AETH),
    XRC_ACKNOWLEDGE(0xB1, ACKNOWLEDGE, ONLY, AETH),
    XRC_ATOMIC_ACKNOWLEDGE(0xB2, ATOMIC_ACKNOWLEDGE, ONLY, AETH, ATOMIC_ACK_ETH),
    XRC_COMPARE_SWAP(0xB3, COMPARE_SWAP, ONLY, XRCETH, ATOMIC_ETH),
    XRC_FETCH_ADD(0xB4, FETCH_ADD, ONLY, XRCETH, ATOMIC_ETH),
    XRC_SEND_LAST_WITH_INVALIDATE(0xB6, SEND, LAST, XRCETH, IETH),
    XRC_SEND_ONLY_WITH_INVALIDATE(0xB7, SEND, ONLY, XRCETH, IETH);

    private static final @Nullable Opcode[] BY_CODE = new Opcode[256];
    private static final @Nullable Opcode[] BY_MEANING = new Opcode[1 << 10];

    static {
        for (Opcode opcode : values()) {
            BY_CODE[opcode.code] = opcode;
            if (!opcode.has(IETH)) {
                BY_MEANING[meaning(opcode.service, opcode.operation, opcode.position, opcode.has(IMMDT))] = opcode;
            }
        }
    }

    private final int code;
    private final Service service;
    private final Operation operation;
    private final Position position;
    private final int headersLength;

    /** By header, from the start of the BTH; 0 where the header is absent. */
    private final byte[] offsets = new byte[Header.values().length];

    Opcode(int code, Operation operation, Position position, Header... headers) {
        this.code = code;
        this.service = Service.of(code);
        this.operation = operation;
        this.position = position;
        int offset = BthView.LENGTH;
        for (Header header : headers) {
            offsets[header.ordinal()] = (byte) offset;
            offset += header.length();
        }
        this.headersLength = offset;
    }

    /** The opcode with this byte, or null if it is reserved or a vendor's. */
    public static @Nullable Opcode of(int code) {
        return BY_CODE[code & 0xFF];
    }

    /**
     * The opcode with this meaning.
     *
     * @param immediate whether the message has immediate data, which only its final packet carries
     * @throws IllegalArgumentException if there is none
     */
    public static Opcode of(Service service, Operation operation, Position position, boolean immediate) {
        Opcode opcode = BY_MEANING[meaning(service, operation, position, immediate && position.ends())];
        if (opcode == null) {
            throw new IllegalArgumentException(
                    service + " has no " + operation + " " + position + (immediate ? " with immediate" : ""));
        }
        return opcode;
    }

    private static int meaning(Service service, Operation operation, Position position, boolean immediate) {
        return service.ordinal() << 7 | operation.ordinal() << 3 | position.ordinal() << 1 | (immediate ? 1 : 0);
    }

    /** The first byte of the BTH. */
    public int code() {
        return code;
    }

    public Service service() {
        return service;
    }

    public Operation operation() {
        return operation;
    }

    public Position position() {
        return position;
    }

    public boolean has(Header header) {
        return offsets[header.ordinal()] != 0;
    }

    /** The length of the BTH and the extension headers together. */
    public int headersLength() {
        return headersLength;
    }

    /** Whether the responder takes a receive at this packet: the first of a SEND, or the last of a WRITE with immediate. */
    public boolean takesReceive() {
        return operation == SEND ? position.starts() : has(IMMDT);
    }

    int offsetOf(Header header) {
        return offsets[header.ordinal()];
    }
}
