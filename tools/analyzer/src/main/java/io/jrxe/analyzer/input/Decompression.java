package io.jrxe.analyzer.input;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.Set;
import java.util.zip.ZipException;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.jspecify.annotations.Nullable;

/** The content of a compressed file. It fails with the exceptions by which a capture's reader knows a cut from damage. */
final class Decompression implements ReadableByteChannel {
    /** The library also knows formats whose signatures are so short that a text may start with one. */
    private static final Set<String> FORMATS = Set.of(
            CompressorStreamFactory.GZIP,
            CompressorStreamFactory.ZSTANDARD,
            CompressorStreamFactory.LZ4_FRAMED,
            CompressorStreamFactory.XZ,
            CompressorStreamFactory.BZIP2);

    /** Twice what xz -9 needs. */
    private static final int MEMORY_LIMIT_KIB = 128 * 1024;

    private final PeekedChannel file;
    private final InputStream content;

    /** Small, since a decoder that meets the cut in a file drops what that call had expanded. */
    private final byte[] chunk = new byte[8192];

    private Decompression(String format, PeekedChannel file) throws IOException {
        this.file = file;
        try {
            content = new CompressorStreamFactory(true, MEMORY_LIMIT_KIB)
                    .createCompressorInputStream(
                            format, new BufferedInputStream(Channels.newInputStream(file), 65_536));
        } catch (CompressorException | LinkageError e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            throw new IOException(
                    "cannot expand its " + format + " data: "
                            + (file.isExhausted() ? "it is cut short" : cause.getMessage()),
                    e);
        }
    }

    /** Null if the file's head shows no compression. */
    static @Nullable ReadableByteChannel of(byte[] head, PeekedChannel file) throws IOException {
        String format;
        try {
            format = CompressorStreamFactory.detect(new ByteArrayInputStream(head));
        } catch (CompressorException notCompressed) {
            return null;
        }
        return FORMATS.contains(format) ? new Decompression(format, file) : null;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        int count;
        try {
            count = content.read(chunk, 0, Math.min(chunk.length, target.remaining()));
        } catch (IOException e) {
            IOException failure = file.isExhausted()
                    ? new EOFException("the compressed data is cut short")
                    : new ZipException(e.getMessage());
            failure.initCause(e);
            throw failure;
        }
        target.put(chunk, 0, Math.max(count, 0));
        return count;
    }

    @Override
    public boolean isOpen() {
        return file.isOpen();
    }

    @Override
    public void close() throws IOException {
        try (file) {
            content.close();
        }
    }
}
