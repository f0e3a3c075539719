package io.rma4j.transport.netty;

import io.rma4j.transport.TransportContext;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Who this rank is, whom it may talk to, and the means to prove it. */
final class Identity {
    static final int SIGNATURE_BYTES = HmacSha256.BYTES;

    /** The purpose under which nonces are made. No message has it. */
    private static final char NONCE = 'N';

    private final TransportContext context;
    private final HmacSha256 mac;

    private long nonces;

    /** {@code firstNonce} is where the count of nonces starts. */
    Identity(TransportContext context, long firstNonce) {
        this.context = context;
        this.mac = new HmacSha256(context.secret());
        this.nonces = firstNonce;
    }

    int rank() {
        return context.rank();
    }

    boolean isPeer(int rank) {
        return rank >= 0 && rank < context.size() && context.carries(rank);
    }

    /** Signs this rank and a count. So no nonce comes twice in a job, and nobody without its secret can foresee one. */
    byte[] nonce(int bytes) {
        ByteBuffer unique =
                ByteBuffer.allocate(Integer.BYTES + Long.BYTES).putInt(rank()).putLong(nonces++);
        return Arrays.copyOf(sign(NONCE, unique.array(), unique.capacity()), bytes);
    }

    /** Signs a message. The purpose keeps one side's signature from being passed off as the other's. */
    byte[] sign(char purpose, byte[] message, int length) {
        return mac.sign(ByteBuffer.allocate(1 + length)
                .put((byte) purpose)
                .put(message, 0, length)
                .array());
    }
}
