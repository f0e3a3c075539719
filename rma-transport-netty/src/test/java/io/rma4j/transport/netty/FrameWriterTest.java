package io.rma4j.transport.netty;

import static io.rma4j.transport.contract.TransportContract.frame;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.GatheringByteChannel;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameWriterTest {
    private static final int HEAD = 16;
    private static final int BODY = 50_000;

    private final byte[] frame = frame(0, HEAD + BODY);
    private final NarrowChannel channel = new NarrowChannel();
    private final FrameWriter writer = new FrameWriter(new BufferPool(Arena.ofAuto()));

    private boolean offer(Arena arena) throws IOException {
        writer.attach(channel);
        MemorySegment memory = arena.allocateFrom(JAVA_BYTE, frame);
        return writer.offer(memory, HEAD, memory, HEAD, BODY);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 8, 23, 24, 25, 50_023, 50_024})
    void whateverTheSocketLeavesFollowsAfterTheBodyIsGone(int taken) throws IOException {
        channel.room = taken;
        try (Arena arena = Arena.ofConfined()) {
            assertThat(offer(arena)).isTrue();
        }
        channel.room = Integer.MAX_VALUE;
        writer.flush();
        byte[] sent = channel.sent.toByteArray();
        assertThat(Arrays.copyOfRange(sent, Frames.HEADER, sent.length)).isEqualTo(frame);
        assertThat(Frames.checkedLength(ByteBuffer.wrap(sent).order(ByteOrder.nativeOrder()), 0))
                .isEqualTo(frame.length);
        assertThat(writer.isEmpty()).isTrue();
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // The channel closes the arena.
    void aBodyThatVanishesInMidFrameIsNeverCompleted() {
        Arena arena = Arena.ofConfined();
        channel.room = 1000;
        channel.afterWrite = arena::close;
        assertThatExceptionOfType(IllegalStateException.class).isThrownBy(() -> offer(arena));
        assertThat(writer.isTorn()).isTrue();
        assertThat(writer.isEmpty()).isTrue();
    }

    @Test
    void bytesThatTheSocketTookBeforeAnErrorAreNotSentAgain() {
        MemorySegment head = MemorySegment.ofArray(frame);
        writer.attach(channel);
        channel.room = Integer.MAX_VALUE;
        channel.afterWrite = () -> {
            throw new StackOverflowError();
        };
        assertThatExceptionOfType(StackOverflowError.class).isThrownBy(() -> writer.offer(head, HEAD, head, 0, 0));
        channel.afterWrite = () -> {};
        assertThatIOException().isThrownBy(writer::flush);
        assertThat(channel.sent.size()).isEqualTo(Frames.HEADER + HEAD);
    }

    /** A socket with room for a set number of bytes. */
    private static final class NarrowChannel implements GatheringByteChannel {
        final ByteArrayOutputStream sent = new ByteArrayOutputStream();
        Runnable afterWrite = () -> {};
        int room;

        @Override
        public int write(ByteBuffer from) {
            return (int) write(new ByteBuffer[] {from});
        }

        private int take(ByteBuffer from) {
            byte[] bytes = new byte[Math.min(room, from.remaining())];
            from.get(bytes);
            sent.writeBytes(bytes);
            room -= bytes.length;
            return bytes.length;
        }

        @Override
        public long write(ByteBuffer[] buffers, int offset, int length) {
            long count = Arrays.stream(buffers, offset, offset + length)
                    .mapToLong(this::take)
                    .sum();
            afterWrite.run();
            return count;
        }

        @Override
        public long write(ByteBuffer[] buffers) {
            return write(buffers, 0, buffers.length);
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
