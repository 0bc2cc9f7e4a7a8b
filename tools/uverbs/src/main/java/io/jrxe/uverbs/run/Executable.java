package io.jrxe.uverbs.run;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds a program, and what would keep the shim out of it. */
final class Executable {
    private static final int SET_USER_OR_GROUP_ID = 06000;
    private static final int ELF_MAGIC = 0x7F454C46;
    private static final int ELF_64_BIT = 2;
    private static final int INTERPRETER_SEGMENT = 3;
    private static final int HEADERS_BYTES = 8192;

    private Executable() {}

    static Optional<Path> onPath(String name) {
        return folders()
                .filter(folder -> !CommandBytes.isDamaged(folder))
                .map(folder -> Path.of(folder).resolve(name))
                .filter(Executable::runs)
                .findFirst();
    }

    /**
     * Looks as a shell does, and throws {@link CannotRun} if there is nothing to run. Empty if the search would need names
     * that Java cannot spell in this locale.
     */
    static Optional<Path> find(String name) {
        if (CommandBytes.isDamaged(name + System.getProperty("user.dir"))) {
            return Optional.empty();
        }
        if (!name.contains("/")) {
            Optional<Path> found = onPath(name);
            if (found.isEmpty() && folders().noneMatch(CommandBytes::isDamaged)) {
                throw new CannotRun("there is no program '" + name + "' on the PATH");
            }
            return found;
        }
        Path file = Path.of(name);
        if (!runs(file)) {
            throw new CannotRun(name + (Files.exists(file) ? " is not an executable file" : " does not exist"));
        }
        return Optional.of(file);
    }

    /** Why this program will not see the device, if that can be told from its file. */
    static Optional<String> obstacle(Path program) {
        try {
            if (((Integer) Files.getAttribute(program, "unix:mode") & SET_USER_OR_GROUP_ID) != 0) {
                return Optional.of(
                        program + " is setuid or setgid: if that changes its user or group, the system ignores"
                                + " LD_PRELOAD, and neither it nor its children will see rxe0");
            }
            try (InputStream file = Files.newInputStream(program)) {
                return formatObstacle(ByteBuffer.wrap(file.readNBytes(HEADERS_BYTES)))
                        .map(what -> program + " is " + what + ", so it cannot load the shim, and cannot open rxe0");
            }
        } catch (IOException | IndexOutOfBoundsException e) {
            return Optional.empty(); // whether it runs at all is for the system to say
        }
    }

    private static Stream<String> folders() {
        return Stream.of(System.getenv().getOrDefault("PATH", "/usr/bin:/bin").split(":", -1));
    }

    private static boolean runs(Path file) {
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }

    private static Optional<String> formatObstacle(ByteBuffer elf) {
        if (elf.getInt(0) != ELF_MAGIC) {
            return Optional.empty();
        }
        if (elf.get(4) != ELF_64_BIT) {
            return Optional.of("a 32-bit program");
        }
        elf.order(ByteOrder.nativeOrder());
        int first = (int) elf.getLong(32);
        int size = elf.getShort(54);
        boolean dynamic = IntStream.range(0, elf.getShort(56))
                .anyMatch(index -> elf.getInt(first + index * size) == INTERPRETER_SEGMENT);
        return dynamic ? Optional.empty() : Optional.of("statically linked");
    }
}
