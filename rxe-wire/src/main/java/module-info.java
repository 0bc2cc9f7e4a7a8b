/** RoCEv2 packet formats, the ICRC and capture files. */
module io.jrxe.wire {
    requires static transitive org.jspecify;

    exports io.jrxe.wire;
    exports io.jrxe.wire.capture;
    exports io.jrxe.wire.cm;
}
