package io.jrxe.analyzer.decode;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The header that opens each SEND of RPC-over-RDMA version 1 (RFC 8166, section 4.2).
 *
 * @param credits how many calls may be unanswered at once: a call asks, and a reply grants
 * @param inline whether the RPC message follows and repeats the XID, which other protocols' data will not do by chance
 * @param procedure null unless this is a call that shows it
 */
public record RpcHeader(
        int xid,
        long credits,
        Type type,
        boolean inline,
        List<Segment> segments,
        @Nullable Procedure procedure) {
    private static final int VERSION = 1;
    private static final int RDMA_MSG = 0;
    private static final int RDMA_NOMSG = 1;
    private static final int RDMA_ERROR = 4;
    private static final int SHORTEST = 20;

    public enum Type {
        CALL,
        REPLY,
        ERR_VERS,
        ERR_CHUNK
    }

    /** The server READs the first kind, and WRITEs the others. */
    public enum Chunk {
        READ("Read chunk"),
        WRITE("Write chunk"),
        REPLY("Reply chunk");

        private final String words;

        Chunk(String words) {
            this.words = words;
        }

        @Override
        public String toString() {
            return words;
        }
    }

    /** A piece of the caller's memory. */
    public record Segment(Chunk chunk, int key, long length, long address) {}

    public record Procedure(int program, int version, int number) {
        @Override
        public String toString() {
            return "program " + Integer.toUnsignedString(program) + ", version " + Integer.toUnsignedString(version)
                    + ", procedure " + Integer.toUnsignedString(number);
        }
    }

    /** Null unless these bytes hold a whole header. */
    static @Nullable RpcHeader of(ByteBuffer buffer, int offset, int length) {
        if (length < SHORTEST || buffer.getInt(offset + Integer.BYTES) != VERSION) {
            return null;
        }
        try {
            return read(buffer.slice(offset, length));
        } catch (BufferUnderflowException | IllegalArgumentException somethingElse) {
            return null;
        }
    }

    private static @Nullable RpcHeader read(ByteBuffer in) {
        int xid = in.getInt();
        in.getInt();
        long credits = Integer.toUnsignedLong(in.getInt());
        int kind = in.getInt();
        if (kind == RDMA_ERROR) {
            int code = in.getInt();
            return code == 1 || code == 2
                    ? new RpcHeader(xid, credits, code == 1 ? Type.ERR_VERS : Type.ERR_CHUNK, false, List.of(), null)
                    : null;
        }
        if (kind != RDMA_MSG && kind != RDMA_NOMSG) {
            return null;
        }
        List<Segment> segments = readLists(in);
        if (kind == RDMA_NOMSG) {
            boolean call = !segments.isEmpty() && segments.get(0).chunk == Chunk.READ;
            return new RpcHeader(xid, credits, call ? Type.CALL : Type.REPLY, false, segments, null);
        }
        if (in.getInt() != xid) {
            return null;
        }
        boolean reply = readBoolean(in);
        Procedure procedure = null;
        if (!reply && in.remaining() >= 4 * Integer.BYTES) {
            in.getInt(); // the version of RPC itself
            procedure = new Procedure(in.getInt(), in.getInt(), in.getInt());
        }
        return new RpcHeader(xid, credits, reply ? Type.REPLY : Type.CALL, true, segments, procedure);
    }

    /** In XDR's lists a 1 comes before each entry, and a 0 after the last. */
    private static List<Segment> readLists(ByteBuffer in) {
        List<Segment> segments = new ArrayList<>(0);
        while (readBoolean(in)) {
            in.getInt(); // the position in the call
            readSegments(in, Chunk.READ, 1, segments);
        }
        while (readBoolean(in)) {
            readSegments(in, Chunk.WRITE, in.getInt(), segments);
        }
        if (readBoolean(in)) {
            readSegments(in, Chunk.REPLY, in.getInt(), segments);
        }
        return segments;
    }

    private static void readSegments(ByteBuffer in, Chunk chunk, int count, List<Segment> segments) {
        for (int i = 0; i != count; i++) {
            segments.add(new Segment(chunk, in.getInt(), Integer.toUnsignedLong(in.getInt()), in.getLong()));
        }
    }

    private static boolean readBoolean(ByteBuffer in) {
        int word = in.getInt();
        if (word != 0 && word != 1) {
            throw new IllegalArgumentException(word + " is no boolean");
        }
        return word == 1;
    }
}
