package io.jrxe.analyzer.stream;

import io.jrxe.analyzer.decode.Envelope;
import io.jrxe.wire.IpAddress;

/** One direction between two devices. The port tells apart devices that share an address. */
public record Route(IpAddress source, IpAddress destination, int port) {
    public static Route of(Envelope envelope) {
        boolean shared = same(envelope.source(), envelope.destination());
        return new Route(envelope.source(), envelope.destination(), shared ? envelope.destinationPort() : 0);
    }

    /** The two addresses alone, which is all that the opposite route is known by. */
    public Route hosts() {
        return port == 0 ? this : new Route(source, destination, 0);
    }

    public Route reversedHosts() {
        return new Route(destination, source, 0);
    }

    /** The same for both directions between two hosts. */
    public Route pair() {
        int order = source.high() != destination.high()
                ? Long.compare(source.high(), destination.high())
                : Long.compare(source.low(), destination.low());
        return order <= 0 ? hosts() : reversedHosts();
    }

    public boolean carries(Envelope envelope) {
        return same(source, envelope.source())
                && same(destination, envelope.destination())
                && (port == 0 || port == envelope.destinationPort());
    }

    // Spelled out because the generated methods are slow to link, and these run for every packet.
    @Override
    public boolean equals(Object other) {
        return other instanceof Route route
                && port == route.port
                && same(source, route.source)
                && same(destination, route.destination);
    }

    @Override
    public int hashCode() {
        return Long.hashCode((source.low() * 0x9E37_79B9L + destination.low()) * 0x9E37_79B9L
                + source.high()
                + 31 * destination.high()
                + port);
    }

    private static boolean same(IpAddress one, IpAddress other) {
        return one.low() == other.low() && one.high() == other.high();
    }
}
