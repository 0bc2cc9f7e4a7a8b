package io.jrxe.engine;

/** Whose behaviour a device follows where implementations differ. All accept what Linux and hardware send. */
public enum Profile {
    /** The InfiniBand specification. */
    STRICT,
    /** Linux's rxe driver, without its plain bugs and missing features. */
    LINUX,
    /** The specification, except where NVIDIA's ConnectX adapters are reported to differ. No such adapter has checked it. */
    CONNECTX
}
