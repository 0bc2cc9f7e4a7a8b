package io.jrxe.properties.world;

/** One end of a connection, printed as "A0". */
public record QpName(Side side, int connection) {
    public QpName peer() {
        return new QpName(side.other(), connection);
    }

    @Override
    public String toString() {
        return side.name() + connection;
    }
}
