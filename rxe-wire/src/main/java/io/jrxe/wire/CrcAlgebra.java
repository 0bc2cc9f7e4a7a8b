package io.jrxe.wire;

/**
 * CRC-32 is linear: a change to a message changes its CRC by the change's polynomial times x^n, where n counts the bits
 * from the start of the change's 32-bit word to the end. So a CRC can be corrected without reading the message again.
 */
final class CrcAlgebra {
    // Polynomials are bit-reversed, as CRC-32 keeps them: the top bit is x^0.
    private static final int POLYNOMIAL = 0xEDB8_8320;
    private static final int ONE = 0x8000_0000;
    private static final int X = ONE >>> 1;
    private static final int X_INVERSE = POLYNOMIAL << 1 | 1;

    private static final Powers FORWARD = new Powers(X);
    private static final Powers BACKWARD = new Powers(X_INVERSE);

    private CrcAlgebra() {}

    /** What a difference between two CRCs has become after both have taken the same further bytes. */
    static int advance(int difference, int bytes) {
        return multiply(difference, FORWARD.forBytes(bytes));
    }

    /** The inverse of {@link #advance}. */
    static int retreat(int difference, int bytes) {
        return multiply(difference, BACKWARD.forBytes(bytes));
    }

    private static int multiply(int a, int b) {
        int product = 0;
        for (; a != 0; a <<= 1) {
            product ^= b & (a >> 31);
            b = b >>> 1 ^ (POLYNOMIAL & -(b & 1));
        }
        return product;
    }

    /** Powers of x or of its inverse, for whole bytes. */
    private static final class Powers {
        private final int base;
        // Threads may race to fill an entry, but all write the same value.
        private final int[] known = new int[Framing.IPV4_LENGTH + Framing.UDP_LENGTH + PacketView.MAX_LENGTH];

        Powers(int base) {
            this.base = base;
        }

        int forBytes(int bytes) {
            if (bytes >= known.length) {
                return compute(bytes);
            }
            int power = known[bytes];
            if (power == 0) {
                power = compute(bytes);
                known[bytes] = power;
            }
            return power;
        }

        private int compute(int bytes) {
            int result = ONE;
            int square = base;
            for (long exponent = 8L * bytes; exponent != 0; exponent >>= 1) {
                if ((exponent & 1) != 0) {
                    result = multiply(result, square);
                }
                square = multiply(square, square);
            }
            return result;
        }
    }
}
