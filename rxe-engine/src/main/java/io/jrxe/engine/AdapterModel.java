package io.jrxe.engine;

import io.jrxe.engine.model.Datasheet;
import io.jrxe.engine.model.DevinfoText;
import io.jrxe.engine.model.NamedAdapters;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The limits, capabilities, MTU and identity of a real adapter, for {@link DeviceOptions#like}. Immutable. Each factory
 * method throws {@link IllegalArgumentException} with a message for the user.
 */
public final class AdapterModel {
    private static final int MAX_FILE_BYTES = 4 << 20;

    final Datasheet datasheet;

    private AdapterModel(Datasheet datasheet) {
        this.datasheet = datasheet;
    }

    /** The names that {@link #named} knows. */
    public static List<String> names() {
        return NamedAdapters.NAMES;
    }

    public static AdapterModel named(String name) {
        return new AdapterModel(NamedAdapters.find(name)
                .orElseThrow(() -> new IllegalArgumentException("there is no adapter '" + name + "'" + choices())));
    }

    /** The first device in the output of {@code ibv_devinfo -v}. */
    public static AdapterModel parse(String devinfo) {
        return new AdapterModel(new DevinfoText("the text", devinfo).device(""));
    }

    /** As {@link #of(String, Path)}, from the working directory. */
    public static AdapterModel of(String nameOrFile) {
        return of(nameOrFile, Path.of(""));
    }

    /**
     * What {@code --like} takes: one of the {@link #names}, a file with the output of {@code ibv_devinfo -v}, or
     * {@code FILE:DEVICE} for one device of several.
     *
     * @param folder where a relative path starts
     */
    public static AdapterModel of(String nameOrFile, Path folder) {
        if (names().stream().anyMatch(nameOrFile::equalsIgnoreCase)) {
            return named(nameOrFile);
        }
        int colon = nameOrFile.lastIndexOf(':');
        boolean whole = colon < 0 || Files.exists(folder.resolve(nameOrFile));
        String name = whole ? nameOrFile : nameOrFile.substring(0, colon);
        Path file = folder.resolve(name);
        if (name.isEmpty() || !Files.exists(file)) {
            throw new IllegalArgumentException("there is no adapter or file '" + nameOrFile + "'" + choices());
        }
        return new AdapterModel(new DevinfoText(name, read(file)).device(whole ? "" : nameOrFile.substring(colon + 1)));
    }

    /** The adapter's name, or its {@code hca_id} in the text. */
    @Override
    public String toString() {
        return datasheet.name();
    }

    private static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new IllegalArgumentException(file + " is larger than 4 MiB");
            }
            return new String(bytes, StandardCharsets.UTF_8);
        } catch (IOException e) {
            String reason = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
            throw new IllegalArgumentException("cannot read " + file + ": " + reason, e);
        }
    }

    private static String choices() {
        return "; the named adapters are " + String.join(", ", names());
    }
}
