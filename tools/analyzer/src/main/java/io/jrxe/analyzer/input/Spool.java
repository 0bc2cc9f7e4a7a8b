package io.jrxe.analyzer.input;

import io.jrxe.wire.capture.CapturedFrame;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A copy of a pipe or of live traffic in a temporary file, for work that takes more than one pass. */
public final class Spool implements Capture, Closeable {
    private final String name;
    private final FileChannel file;
    private final List<String> warnings;
    private final boolean cutShort;
    private final @Nullable String damage;
    private long frameCount;

    /** Reads the source to its end. Only one pass over the copy may be open at a time. */
    public Spool(Capture source) throws IOException {
        name = source.name();
        file = FileChannel.open(
                Files.createTempFile("jrxe", ".frames"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        try (Frames frames = source.open()) {
            DataOutputStream out =
                    new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), 65_536));
            for (CapturedFrame frame = frames.next(); frame != null; frame = frames.next()) {
                out.writeLong(frame.epochNanos());
                out.writeInt(frame.linkType());
                out.writeInt(frame.interfaceId());
                out.writeInt(frame.originalLength());
                out.writeInt(frame.length());
                out.write(frame.bytes());
                frameCount++;
            }
            out.flush();
            warnings = frames.warnings();
            cutShort = frames.cutShort();
            damage = frames.damage();
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isRepeatable() {
        return true;
    }

    @Override
    public Frames open() throws IOException {
        DataInputStream in =
                new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0)), 65_536));
        return new Frames() {
            private long left = frameCount;

            @Override
            public @Nullable CapturedFrame next() throws IOException {
                if (left == 0) {
                    return null;
                }
                left--;
                long epochNanos = in.readLong();
                int linkType = in.readInt();
                int interfaceId = in.readInt();
                int original = in.readInt();
                byte[] bytes = in.readNBytes(in.readInt());
                return new CapturedFrame(
                        epochNanos, linkType, interfaceId, ByteBuffer.wrap(bytes), 0, bytes.length, original);
            }

            @Override
            public List<String> warnings() {
                return warnings;
            }

            @Override
            public boolean cutShort() {
                return cutShort;
            }

            @Override
            public @Nullable String damage() {
                return damage;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
