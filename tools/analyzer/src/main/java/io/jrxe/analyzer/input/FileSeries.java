package io.jrxe.analyzer.input;

import io.jrxe.wire.capture.CaptureException;
import io.jrxe.wire.capture.CapturedFrame;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One capture file, or several in the order of time. */
public final class FileSeries implements Capture {
    private static final Path STANDARD_INPUT = Path.of("-");

    private final List<Path> files;

    /** The name {@code -} means standard input. */
    public FileSeries(List<Path> files) {
        this.files = List.copyOf(files);
    }

    public static FileSeries of(Path file) {
        return new FileSeries(List.of(file));
    }

    @Override
    public String name() {
        return files.stream().map(FileSeries::nameOf).collect(Collectors.joining(", "));
    }

    @Override
    public boolean isRepeatable() {
        return files.stream().allMatch(file -> !file.equals(STANDARD_INPUT) && Files.isRegularFile(file));
    }

    @Override
    public Frames open() throws IOException {
        List<Path> ordered = new ArrayList<>(files);
        if (files.size() > 1 && isRepeatable()) {
            // A shell puts cap10 before cap2, and a ring of files may start anywhere.
            Map<Path, Long> starts = new HashMap<>();
            for (Path file : files) {
                try (Frames frames = of(file).open()) {
                    CapturedFrame first = frames.next();
                    starts.put(file, first == null ? Long.MAX_VALUE : first.epochNanos());
                }
            }
            ordered.sort(Comparator.comparing(file -> starts.getOrDefault(file, 0L)));
            return new Interleaving(ordered.stream()
                    .map(file -> new Interleaving.Part(of(file), starts.getOrDefault(file, 0L)))
                    .toList());
        }
        return new Pass(ordered.iterator());
    }

    private static String nameOf(Path file) {
        return file.equals(STANDARD_INPUT) ? "standard input" : file.toString();
    }

    /** An exception in the words of a shell, naming the file. */
    public static IOException explain(Path file, IOException e) {
        String cause = e instanceof FileSystemException refused ? refused.getReason() : e.getMessage();
        if (e instanceof NoSuchFileException) {
            cause = "no such file or directory";
        } else if (e instanceof AccessDeniedException) {
            cause = "permission denied";
        }
        return new IOException(nameOf(file) + ": " + cause, e);
    }

    private static final class Pass implements Frames {
        private final Iterator<Path> remaining;
        private final List<String> warnings = new ArrayList<>();
        private Path file;
        private CaptureFile reader;
        private long count;
        private boolean ended;
        private boolean cutShort;
        private @Nullable String damage;

        Pass(Iterator<Path> files) throws IOException {
            remaining = files;
            file = files.next();
            reader = openReader(file);
        }

        private static CaptureFile openReader(Path file) throws IOException {
            try {
                return new CaptureFile(
                        file.equals(STANDARD_INPUT)
                                ? new FileInputStream(FileDescriptor.in).getChannel()
                                : FileChannel.open(file));
            } catch (IOException e) {
                throw explain(file, e);
            }
        }

        @Override
        public @Nullable CapturedFrame next() throws IOException {
            while (!ended) {
                CapturedFrame frame = nextInFile();
                if (frame != null) {
                    count++;
                    return frame;
                }
                ended = damage != null || !remaining.hasNext();
                if (!ended) {
                    reader.close();
                    file = remaining.next();
                    reader = openReader(file);
                    cutShort = false;
                }
            }
            return null;
        }

        private @Nullable CapturedFrame nextInFile() throws IOException {
            try {
                CapturedFrame frame = reader.next();
                if (frame == null && reader.lacksTimes()) {
                    warnings.add(
                            nameOf(file)
                                    + " is a hex dump without times, so its frames count as 1 ms apart, and no delay or rate in the results is real");
                }
                return frame;
            } catch (CaptureException e) {
                cutShort = true;
                if (e.isCutShort()) {
                    warnings.add(nameOf(file) + " is cut short in mid-packet after frame " + count);
                } else if (count == 0) {
                    throw explain(file, e);
                } else {
                    damage = nameOf(file) + ": after frame " + count + ", " + e.getMessage();
                }
                return null;
            } catch (IOException e) {
                throw explain(file, e);
            }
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
        public void close() throws IOException {
            reader.close();
        }
    }
}
