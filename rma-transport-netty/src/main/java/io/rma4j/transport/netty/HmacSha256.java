package io.rma4j.transport.netty;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * HMAC (RFC 2104) over SHA-256 (FIPS 180-4). The JDK's {@code Mac} gives the same bytes, but first loads every security
 * provider, which takes 100 ms: a third of a job's whole start. Neither branches nor indices depend on the key.
 */
final class HmacSha256 {
    static final int BYTES = 32;

    private static final int BLOCK = 64;
    private static final int ROUNDS = 64;

    private final byte[] key;
    private final int[] initialHash = new int[8];
    private final int[] roundConstants = new int[ROUNDS];

    HmacSha256(byte[] secret) {
        // The constants are the first 32 fractional bits of the square and cube roots of the first primes.
        for (int count = 0, prime = 2; count < ROUNDS; prime++) {
            if (isPrime(prime)) {
                if (count < initialHash.length) {
                    initialHash[count] = (int) (long) (StrictMath.sqrt(prime) * 0x1p32);
                }
                roundConstants[count++] = (int) (long) (StrictMath.cbrt(prime) * 0x1p32);
            }
        }
        key = Arrays.copyOf(secret.length > BLOCK ? sha256(new byte[0], secret) : secret, BLOCK);
    }

    private static boolean isPrime(int number) {
        int divisor = 2;
        while (divisor * divisor <= number && number % divisor != 0) {
            divisor++;
        }
        return divisor * divisor > number;
    }

    byte[] sign(byte[] message) {
        return sha256(paddedKey(0x5c), sha256(paddedKey(0x36), message));
    }

    private byte[] paddedKey(int pad) {
        byte[] padded = new byte[BLOCK];
        for (int i = 0; i < BLOCK; i++) {
            padded[i] = (byte) (key[i] ^ pad);
        }
        return padded;
    }

    /** Returns the hash of {@code first} followed by {@code second}. */
    private byte[] sha256(byte[] first, byte[] second) {
        int length = first.length + second.length;
        ByteBuffer blocks = ByteBuffer.allocate(Math.ceilDiv(length + 1 + Long.BYTES, BLOCK) * BLOCK);
        blocks.put(first).put(second).put((byte) 0x80);
        blocks.putLong(blocks.capacity() - Long.BYTES, (long) Byte.SIZE * length)
                .clear();
        int[] hash = initialHash.clone();
        while (blocks.hasRemaining()) {
            compress(hash, blocks);
        }
        ByteBuffer digest = ByteBuffer.allocate(BYTES);
        for (int word : hash) {
            digest.putInt(word);
        }
        return digest.array();
    }

    /** Mixes the next block into {@code hash}. The names are the standard's. */
    private void compress(int[] hash, ByteBuffer blocks) {
        int[] w = new int[ROUNDS];
        int a = hash[0], b = hash[1], c = hash[2], d = hash[3], e = hash[4], f = hash[5], g = hash[6], h = hash[7];
        for (int t = 0; t < ROUNDS; t++) {
            w[t] = t < 16
                    ? blocks.getInt()
                    : w[t - 16] + sigma(w[t - 15], 7, 18, 3) + w[t - 7] + sigma(w[t - 2], 17, 19, 10);
            int t1 = h + bigSigma(e, 6, 11, 25) + ((e & f) ^ (~e & g)) + roundConstants[t] + w[t];
            int t2 = bigSigma(a, 2, 13, 22) + ((a & b) ^ (a & c) ^ (b & c));
            h = g;
            g = f;
            f = e;
            e = d + t1;
            d = c;
            c = b;
            b = a;
            a = t1 + t2;
        }
        int[] mixed = {a, b, c, d, e, f, g, h};
        for (int i = 0; i < hash.length; i++) {
            hash[i] += mixed[i];
        }
    }

    private static int sigma(int x, int first, int second, int shift) {
        return Integer.rotateRight(x, first) ^ Integer.rotateRight(x, second) ^ (x >>> shift);
    }

    private static int bigSigma(int x, int first, int second, int third) {
        return Integer.rotateRight(x, first) ^ Integer.rotateRight(x, second) ^ Integer.rotateRight(x, third);
    }
}
