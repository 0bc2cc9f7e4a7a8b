package io.jrxe.interop.support;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** This side's version of the {@link RcPeer}'s {@code fill} and {@code digest}. */
public final class PeerData {
    private static final int PERIOD = 8191;

    private PeerData() {}

    public static byte[] pattern(int seed, int length) {
        byte[] block = new byte[PERIOD + 1];
        ByteBuffer digests = ByteBuffer.wrap(block);
        for (int n = 0; digests.hasRemaining(); n++) {
            digests.put(sha256((seed + ":" + n).getBytes(US_ASCII)));
        }
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = block[i % PERIOD];
        }
        return bytes;
    }

    public static String digest(byte[] bytes) {
        return HexFormat.of().formatHex(sha256(bytes));
    }

    private static byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
