package io.jrxe.interop.support;

/** The jrxe command of this build, in a process of its own. */
public final class Jrxe {
    private Jrxe() {}

    public static Command command(Object... arguments) {
        return Tools.java().with("-jar", Locations.jar()).with(arguments);
    }
}
