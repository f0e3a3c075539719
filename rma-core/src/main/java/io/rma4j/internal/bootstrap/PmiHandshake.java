package io.rma4j.internal.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * How a caller and {@link PmiServer} prove to each other that they know the secret, without sending it:
 *
 * <pre>
 * caller: cmd=hello version=1 nonce=A
 * server: cmd=challenge nonce=B
 * caller: cmd=proof proof=HMAC(caller A B)
 * server: cmd=proof proof=HMAC(server A B)
 * </pre>
 *
 * The caller goes first, so a stranger gets nothing against which to test guesses. Any thread may use it.
 */
final class PmiHandshake {
    /** The other side answered properly, but does not belong to this job. Trying again would not help. */
    static final class Refused extends IOException {
        private static final long serialVersionUID = 1;

        Refused(String reason) {
            super(reason);
        }
    }

    private static final String HELLO = "cmd=hello version=1 nonce=";

    private final SecureRandom random = new SecureRandom();
    private final Mac mac;

    PmiHandshake(String secret) {
        try {
            mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), mac.getAlgorithm()));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks HMAC-SHA256, which every JVM must have", e);
        }
    }

    void asCaller(PmiConnection connection) throws IOException {
        String mine = nonce();
        connection.writeLine(HELLO + mine);
        String nonces = mine + " " + connection.readLine().expect("challenge").text("nonce");
        connection.writeLine("cmd=proof proof=" + proof("caller", nonces));
        PmiMessage answer = connection.readLine();
        if (!answer.succeeded() || !matches(answer.expect("proof"), "server", nonces)) {
            throw new Refused("it has another secret; rma.secret must be the same on every rank");
        }
    }

    void asServer(PmiConnection connection) throws IOException {
        PmiMessage hello = connection.readLine().expect("hello");
        hello.number("version", 1, 1);
        String mine = nonce();
        String nonces = hello.text("nonce") + " " + mine;
        connection.writeLine("cmd=challenge nonce=" + mine);
        if (!matches(connection.readLine().expect("proof"), "caller", nonces)) {
            connection.writeLine("cmd=proof rc=1");
            throw new Refused("the caller has another secret");
        }
        connection.writeLine("cmd=proof proof=" + proof("server", nonces));
    }

    private boolean matches(PmiMessage message, String role, String nonces) throws IOException {
        return MessageDigest.isEqual(
                message.text("proof").getBytes(UTF_8), proof(role, nonces).getBytes(UTF_8));
    }

    private synchronized String proof(String role, String nonces) {
        return HexFormat.of().formatHex(mac.doFinal(("rma4j pmi " + role + " " + nonces).getBytes(UTF_8)));
    }

    private String nonce() {
        byte[] bytes = new byte[16];
        random.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
