package io.jrxe.engine;

/** Whose behaviour a device follows where implementations differ. Both accept what Linux and hardware send. */
public enum Profile {
    /** The InfiniBand specification. */
    STRICT,
    /** Linux's rxe driver, without its plain bugs and missing features. */
    LINUX
}
