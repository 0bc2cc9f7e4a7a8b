package io.jrxe.wire;

/**
 * The second word of an IPv4 header: identification, flags and fragment offset. The ICRC covers it, but a UDP socket
 * neither sets nor sees it.
 *
 * <p>By {@linkplain CrcAlgebra linearity} a sender can correct an ICRC for another word, and a receiver can find the one
 * word that would explain an ICRC. Only 17 of the word's bits are free, which leaves 15 bits of checking.
 */
public final class FragmentWord {
    private static final int DONT_FRAGMENT = 0x4000;

    /** Identification 0 with don't-fragment, which Linux sends from an unconnected socket that forbids fragments. */
    public static final int DEFAULT = DONT_FRAGMENT;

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
        return CrcAlgebra.advance(Integer.reverseBytes(word ^ DEFAULT), bytesFromWord(packetLength));
    }

    /** The one word that explains this difference. The packet is intact if that word {@link #isPlausible}. */
    public static int recover(int icrcDifference, int packetLength) {
        return Integer.reverseBytes(CrcAlgebra.retreat(icrcDifference, bytesFromWord(packetLength))) ^ DEFAULT;
    }

    private static int bytesFromWord(int packetLength) {
        return Framing.IPV4_LENGTH - 4 + Framing.UDP_LENGTH + packetLength - Icrc.LENGTH;
    }
}
