package io.rma4j.transport.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandshakeTest {
    private final HandshakeEnd caller = new HandshakeEnd(0, 1, 1, 7);
    private final HandshakeEnd listener = new HandshakeEnd(1, 1, 2, 7);

    @Test
    void aRecordedHandshakeIsUselessAtEitherEnd() throws IOException {
        byte[] hello = caller.call(1);
        byte[] answer = listener.hear(hello);
        byte[] proof = caller.hear(answer);
        listener.hear(proof);
        assertThat(caller.isDone() && listener.isDone()).isTrue();

        HandshakeEnd laterListener = new HandshakeEnd(1, 1, 3, 7);
        laterListener.hear(hello);
        assertThatIOException().isThrownBy(() -> laterListener.hear(proof)).withMessageContaining("secret");

        HandshakeEnd laterCaller = new HandshakeEnd(0, 1, 4, 7);
        laterCaller.call(1);
        assertThatIOException().isThrownBy(() -> laterCaller.hear(answer)).withMessageContaining("secret");
    }

    @Test
    void aListenersOwnSignatureIsNoProof() throws IOException {
        byte[] answer = listener.hear(caller.call(1));
        byte[] signature = Arrays.copyOfRange(answer, answer.length - Identity.SIGNATURE_BYTES, answer.length);
        assertThatIOException().isThrownBy(() -> listener.hear(signature)).withMessageContaining("secret");
    }

    @ParameterizedTest
    @CsvSource({"5, another version", "7, another byte order", "11, another job", "63, another job"})
    void aRefusedCallerLearnsWhy(int changedByte, String reason) throws IOException {
        byte[] hello = caller.call(1);
        hello[changedByte] ^= 2;
        assertThatIOException().isThrownBy(() -> listener.hear(hello));
        assertThatIOException().isThrownBy(() -> caller.hear(listener.reply())).withMessageContaining(reason);
    }
}
