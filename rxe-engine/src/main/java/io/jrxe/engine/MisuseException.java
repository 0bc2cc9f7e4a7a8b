package io.jrxe.engine;

/**
 * A {@link Warning} made fatal by {@link DeviceOptions#fatalMisuse}. A call that creates, posts or deregisters throws it
 * before doing so; a call that modifies or closes, after. What the device finds by itself comes out of the next call.
 */
public final class MisuseException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Warning.Kind kind;

    public MisuseException(Warning warning) {
        super(warning.toString());
        this.kind = warning.kind();
    }

    public Warning.Kind kind() {
        return kind;
    }
}
