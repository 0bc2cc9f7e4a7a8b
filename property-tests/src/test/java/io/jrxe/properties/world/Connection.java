package io.jrxe.properties.world;

/** Two QPs, one on each device. */
public record Connection(int mtu, QpSettings a, QpSettings b) {
    public QpSettings on(Side side) {
        return side == Side.A ? a : b;
    }
}
