/** The device: InfiniBand transport behind the verbs, on in-process and UDP fabrics. */
@SuppressWarnings({"requires-automatic", "module"}) // Agrona has no module descriptor
module io.jrxe.engine {
    requires transitive io.jrxe.verbs;
    requires transitive io.jrxe.wire;
    requires io.netty.buffer;
    requires io.netty.common;
    requires io.netty.transport;
    requires io.netty.transport.classes.epoll;
    requires io.netty.transport.unix.common;
    requires org.agrona;

    exports io.jrxe.engine;
    exports io.jrxe.engine.fault;
    exports io.jrxe.engine.trace;
}
