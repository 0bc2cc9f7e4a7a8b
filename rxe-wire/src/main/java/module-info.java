/** RoCEv2 packet formats, the ICRC and capture files. */
@SuppressWarnings("module") // the engine is built after this module
module io.jrxe.wire {
    requires static transitive org.jspecify;

    exports io.jrxe.wire;
    exports io.jrxe.wire.capture;
    exports io.jrxe.wire.cm;
    exports io.jrxe.wire.ladder to
            io.jrxe.engine;
}
