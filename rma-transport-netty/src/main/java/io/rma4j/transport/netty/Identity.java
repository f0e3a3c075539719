package io.rma4j.transport.netty;

import io.rma4j.transport.TransportContext;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Random;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Who this rank is, whom it may talk to, and the means to prove it. */
final class Identity {
    static final int SIGNATURE_BYTES = 32;

    private static final String ALGORITHM = "HmacSHA256";

    private final TransportContext context;
    private final Random nonces;
    private final Mac mac;

    Identity(TransportContext context) {
        this(context, new SecureRandom());
    }

    Identity(TransportContext context, Random nonces) {
        this.context = context;
        this.nonces = nonces;
        try {
            mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(context.secret(), ALGORITHM));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM cannot compute " + ALGORITHM, e);
        }
    }

    int rank() {
        return context.rank();
    }

    boolean isPeer(int rank) {
        return rank >= 0 && rank < context.size() && context.carries(rank);
    }

    byte[] nonce(int bytes) {
        byte[] nonce = new byte[bytes];
        nonces.nextBytes(nonce);
        return nonce;
    }

    /** Signs a message. The purpose keeps one side's signature from being passed off as the other's. */
    byte[] sign(Enum<?> purpose, byte[] message, int length) {
        mac.update((byte) purpose.name().charAt(0));
        mac.update(message, 0, length);
        return mac.doFinal();
    }
}
