package io.jrxe.analyzer.output;

import io.jrxe.wire.capture.CapturedFrame;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes copied frames as big-endian pcapng, with their interfaces and with comments. */
@SuppressWarnings("ByteBufferBackingArray") // every buffer here comes from allocate
final class PcapngWriter {
    private static final int SECTION_HEADER_BLOCK = 0x0A0D_0D0A;
    private static final int INTERFACE_DESCRIPTION_BLOCK = 1;
    private static final int ENHANCED_PACKET_BLOCK = 6;
    private static final int COMMENT_OPTION = 1;
    private static final int APPLICATION_OPTION = 4;
    private static final int TIME_RESOLUTION_OPTION = 9;

    private record Interface(int id, int linkType) {}

    private final OutputStream out;
    private final Map<Interface, Integer> interfaces = new HashMap<>();

    PcapngWriter(OutputStream out, String application) throws IOException {
        this.out = out;
        out.write(header(application));
    }

    /** How every file of this application starts. */
    static byte[] header(String application) {
        ByteBuffer body =
                ByteBuffer.allocate(16).putInt(0x1A2B_3C4D).putInt(1 << 16).putLong(-1); // version 1.0, length unknown
        return block(SECTION_HEADER_BLOCK, body, APPLICATION_OPTION, List.of(application));
    }

    void write(CapturedFrame frame, List<String> comments) throws IOException {
        Interface source = new Interface(frame.interfaceId(), frame.linkType());
        Integer id = interfaces.get(source);
        if (id == null) {
            id = interfaces.size();
            interfaces.put(source, id);
            ByteBuffer description = ByteBuffer.allocate(8).putChar((char) frame.linkType()); // no snap length
            out.write(block(
                    INTERFACE_DESCRIPTION_BLOCK,
                    description,
                    TIME_RESOLUTION_OPTION,
                    List.of(Character.toString(9)))); // 10^-9 s
        }
        ByteBuffer body =
                ByteBuffer.allocate(20 + padded(frame.length())).putInt(id).putLong(frame.epochNanos());
        body.putInt(frame.length()).putInt(frame.originalLength()).put(frame.bytes());
        out.write(block(ENHANCED_PACKET_BLOCK, body, COMMENT_OPTION, comments));
    }

    private static byte[] block(int type, ByteBuffer body, int option, List<String> texts) {
        List<byte[]> values = texts.stream()
                .map(text -> text.getBytes(StandardCharsets.UTF_8))
                .toList();
        int length = 12 + body.capacity() + (values.isEmpty() ? 0 : 4);
        for (byte[] value : values) {
            length += 4 + padded(value.length);
        }
        ByteBuffer block =
                ByteBuffer.allocate(length).putInt(type).putInt(length).put(body.array());
        for (byte[] value : values) {
            block.putChar((char) option).putChar((char) value.length).put(value);
            block.position(padded(block.position()));
        }
        return block.putInt(length - 4, length).array();
    }

    private static int padded(int length) {
        return (length + 3) & ~3;
    }
}
