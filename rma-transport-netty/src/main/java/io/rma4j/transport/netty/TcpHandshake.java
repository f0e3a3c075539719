package io.rma4j.transport.netty;

import static io.rma4j.transport.netty.Identity.SIGNATURE_BYTES;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ByteChannel;
import java.security.MessageDigest;
import java.util.Arrays;

/**
 * One end of the exchange by which two ranks prove the job's secret, and agree to use this connection.
 *
 * <pre>
 * HELLO     caller    magic, version, byte order, both ranks, a nonce; signed
 * ANSWER    listener  a refusal, or a second nonce; signed with the hello
 * PROOF     caller    the same, signed for another purpose
 * CHOICE    listener  one byte, only if it is the lower rank
 * </pre>
 *
 * <p>The lower rank alone chooses: it sends its last message on one connection only, and closes the rest. So calls that
 * cross leave one socket, and no frame ever travels on another. Messages have fixed sizes, and nothing beyond them is read.
 */
final class TcpHandshake {
    static final int HELLO_BYTES = 64;

    private static final int MAGIC = 0x726d6134;
    private static final short BYTE_ORDER = (short) (ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? 1 : 2);
    private static final int NONCE_BYTES = 16;
    private static final int SIGNED_HELLO = HELLO_BYTES - SIGNATURE_BYTES;
    private static final int ANSWER_BYTES = 1 + NONCE_BYTES + SIGNATURE_BYTES;
    private static final byte WELCOME = 'W';
    private static final byte CHOSEN = 'C';

    /** The message that this end waits for. */
    enum Stage {
        HELLO(HELLO_BYTES),
        ANSWER(ANSWER_BYTES),
        PROOF(SIGNATURE_BYTES),
        CHOICE(1),
        DONE(0);

        private final int bytes;

        Stage(int bytes) {
            this.bytes = bytes;
        }
    }

    private enum Refusal {
        VERSION('V', "it runs another version of rma4j"),
        ORDER('O', "its machine has another byte order"),
        JOB('J', "it belongs to another job"),
        RANK('R', "it is another rank of this job");

        private final byte code;
        private final String meaning;

        Refusal(char code, String meaning) {
            this.code = (byte) code;
            this.meaning = meaning;
        }
    }

    private final Identity self;
    private final ByteChannel channel;
    private final ByteBuffer input = ByteBuffer.allocate(HELLO_BYTES);

    /** What the signatures cover: the hello without its own signature, then the listener's nonce. */
    private final byte[] transcript = new byte[SIGNED_HELLO + NONCE_BYTES];

    private Stage stage = Stage.HELLO;
    private int peer = -1;

    /** Makes the listener's end; {@link #call} turns it into the caller's. */
    TcpHandshake(Identity self, ByteChannel channel) {
        this.self = self;
        this.channel = channel;
    }

    Stage stage() {
        return stage;
    }

    /** Returns the other end's rank, once the stage is past {@code HELLO}. */
    int peer() {
        return peer;
    }

    void call(int target) throws IOException {
        peer = target;
        ByteBuffer.wrap(transcript)
                .putInt(MAGIC)
                .putShort(Frames.VERSION)
                .putShort(BYTE_ORDER)
                .putInt(self.rank())
                .putInt(target)
                .put(self.nonce(NONCE_BYTES));
        send(ByteBuffer.allocate(HELLO_BYTES).put(transcript, 0, SIGNED_HELLO).put(signature(Stage.HELLO)));
        stage = Stage.ANSWER;
    }

    /**
     * Reads what has come of the awaited message, and answers it if it is whole.
     *
     * @throws ProtocolException if the other end is not the peer; any other exception is the connection's failure
     */
    void advance() throws IOException {
        if (channel.read(input.limit(stage.bytes)) < 0) {
            throw new EOFException("it closed the connection during the handshake");
        }
        if (input.hasRemaining()) {
            return;
        }
        input.flip();
        stage = switch (stage) {
            case HELLO -> onHello();
            case ANSWER -> onAnswer();
            case PROOF -> onProof();
            case CHOICE -> onChoice();
            case DONE -> Stage.DONE;
        };
        input.clear();
    }

    private Stage onHello() throws IOException {
        input.get(0, transcript, 0, SIGNED_HELLO);
        require(input.getInt() == MAGIC, "it does not speak this protocol");
        if (input.getShort() != Frames.VERSION) {
            throw refuse(Refusal.VERSION);
        } else if (input.getShort() != BYTE_ORDER) {
            throw refuse(Refusal.ORDER);
        } else if (!isSigned(Stage.HELLO)) {
            throw refuse(Refusal.JOB);
        }
        int caller = input.getInt();
        if (input.getInt() != self.rank() || !self.isPeer(caller)) {
            throw refuse(Refusal.RANK);
        }
        peer = caller;
        byte[] nonce = self.nonce(NONCE_BYTES);
        System.arraycopy(nonce, 0, transcript, SIGNED_HELLO, NONCE_BYTES);
        send(ByteBuffer.allocate(ANSWER_BYTES).put(WELCOME).put(nonce).put(signature(Stage.ANSWER)));
        return Stage.PROOF;
    }

    private Stage onAnswer() throws IOException {
        byte verdict = input.get();
        input.get(transcript, SIGNED_HELLO, NONCE_BYTES);
        if (verdict != WELCOME) {
            for (Refusal refusal : Refusal.values()) {
                require(
                        !Arrays.equals(input.array(), 0, ANSWER_BYTES, encode(refusal), 0, ANSWER_BYTES),
                        refusal.meaning);
            }
        }
        require(verdict == WELCOME && isSigned(Stage.ANSWER), "it did not prove the job's secret");
        send(ByteBuffer.allocate(SIGNATURE_BYTES).put(signature(Stage.PROOF)));
        return self.rank() < peer ? Stage.DONE : Stage.CHOICE;
    }

    private Stage onProof() throws IOException {
        require(isSigned(Stage.PROOF), "it did not prove the job's secret");
        if (self.rank() < peer) {
            send(ByteBuffer.allocate(1).put(CHOSEN));
        }
        return Stage.DONE;
    }

    private Stage onChoice() throws ProtocolException {
        require(input.get() == CHOSEN, "it does not speak this protocol");
        return Stage.DONE;
    }

    private byte[] signature(Stage message) {
        return self.sign(
                message.name().charAt(0), transcript, message == Stage.HELLO ? SIGNED_HELLO : transcript.length);
    }

    private boolean isSigned(Stage message) {
        byte[] given = Arrays.copyOfRange(input.array(), message.bytes - SIGNATURE_BYTES, message.bytes);
        return MessageDigest.isEqual(given, signature(message));
    }

    private ProtocolException refuse(Refusal refusal) throws IOException {
        channel.write(ByteBuffer.wrap(encode(refusal)));
        return new ProtocolException(refusal.meaning);
    }

    private static byte[] encode(Refusal refusal) {
        return ByteBuffer.allocate(ANSWER_BYTES).put(refusal.code).array();
    }

    private static void require(boolean met, String otherwise) throws ProtocolException {
        if (!met) {
            throw new ProtocolException(otherwise);
        }
    }

    private void send(ByteBuffer message) throws IOException {
        channel.write(message.flip());
        if (message.hasRemaining()) {
            throw new IOException("a new socket had no room for the handshake");
        }
    }
}
