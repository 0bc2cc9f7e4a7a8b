package io.jrxe.wire;

/**
 * The second word of an IPv4 header: identification, flags and fragment offset. The ICRC covers it, but a UDP socket
 * neither sets nor sees it.
 *
 * <p>CRC-32 is linear: changing this word changes the ICRC by the word's polynomial times x^n, where n counts the bits
 * from the word to the end. So a sender can correct an ICRC without reading the packet again, and a receiver can divide
 * by x^n to find the one word that would explain an ICRC. Only 17 of the word's bits are free, which leaves 15 bits of
 * checking.
 */
public final class FragmentWord {
    private static final int DONT_FRAGMENT = 0x4000;

    /** Identification 0 with don't-fragment, which Linux sends from an unconnected socket that forbids fragments. */
    public static final int DEFAULT = DONT_FRAGMENT;

    // Polynomials are bit-reversed, as CRC-32 keeps them: the top bit is x^0.
    private static final int POLYNOMIAL = 0xEDB8_8320;
    private static final int ONE = 0x8000_0000;
    private static final int X = ONE >>> 1;
    private static final int X_INVERSE = POLYNOMIAL << 1 | 1;

    private static final Powers FORWARD = new Powers(X);
    private static final Powers BACKWARD = new Powers(X_INVERSE);

    private FragmentWord() {}

    /** The word with this identification and don't-fragment set. */
    public static int of(int identification) {
        return identification << 16 | DONT_FRAGMENT;
    }

    public static int identification(int word) {
        return word >>> 16;
    }

    /** Whether a sender is likelier than damage to have made this word. */
    public static boolean isPlausible(int word) {
        // These two are also what a flip of bit 1387 or 14678 looks like. They lack don't-fragment, which RoCEv2
        // requires, so refusing them costs little and catches every single-bit error in a packet with identification 0.
        return (word & 0xFFFF & ~DONT_FRAGMENT) == 0 && word != 0x37B6_0000 && word != 0x8108_0000;
    }

    /** What to XOR into the ICRC for {@link #DEFAULT} to get the one for this word. The length is BTH to ICRC. */
    public static int icrcDifference(int word, int packetLength) {
        return multiply(Integer.reverseBytes(word ^ DEFAULT), FORWARD.forPacket(packetLength));
    }

    /** The one word that explains this difference. The packet is intact if that word {@link #isPlausible}. */
    public static int recover(int icrcDifference, int packetLength) {
        return Integer.reverseBytes(multiply(icrcDifference, BACKWARD.forPacket(packetLength))) ^ DEFAULT;
    }

    private static int multiply(int a, int b) {
        int product = 0;
        for (; a != 0; a <<= 1) {
            product ^= b & (a >> 31);
            b = b >>> 1 ^ (POLYNOMIAL & -(b & 1));
        }
        return product;
    }

    /** Powers of x or of its inverse, by packet length. */
    private static final class Powers {
        private final int base;

        // Threads may race to fill an entry, but all write the same value.
        private final int[] known = new int[PacketView.MAX_LENGTH + 1];

        Powers(int base) {
            this.base = base;
        }

        int forPacket(int length) {
            if (length >= known.length) {
                return compute(length);
            }
            int power = known[length];
            if (power == 0) {
                power = compute(length);
                known[length] = power;
            }
            return power;
        }

        private int compute(int length) {
            int bytesFromWord = Framing.IPV4_LENGTH - 4 + Framing.UDP_LENGTH + length - Icrc.LENGTH;
            int result = ONE;
            int square = base;
            for (int exponent = 8 * bytesFromWord; exponent != 0; exponent >>= 1) {
                if ((exponent & 1) != 0) {
                    result = multiply(result, square);
                }
                square = multiply(square, square);
            }
            return result;
        }
    }
}
