package io.rma4j.transport.netty;

import static io.rma4j.transport.contract.TransportContract.frame;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.rma4j.transport.Receiver;
import java.io.EOFException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameReaderTest {
    @ParameterizedTest
    @ValueSource(ints = {1001, 30_000, 70_000, 2 << 20})
    void aReceiverMayReadAnyPartsOfLongFramesItselfUntilTheStreamIsCut(int piece) {
        Random random = new Random(piece);
        List<byte[]> sent = new ArrayList<>();
        ByteBuffer stream = ByteBuffer.allocate(16 << 20).order(ByteOrder.nativeOrder());
        for (int i = 0; i <= 12; i++) {
            sent.add(frame(i, i % 4 == 0 ? Frames.MAX_LENGTH : random.nextInt(Frames.MAX_LENGTH >> i % 8)));
            stream.putInt(FrameReaderFuzzer.MARKER)
                    .putInt(sent.getLast().length)
                    .put(sent.getLast());
        }
        MemoryChannel channel = new MemoryChannel(piece);
        channel.feed(Arrays.copyOf(stream.array(), stream.position() - 100_000));
        sent.removeLast();

        Placer placer = new Placer(random);
        FrameReader reader = new FrameReader(1, new BufferPool(Arena.ofAuto()));
        assertThatExceptionOfType(EOFException.class).isThrownBy(() -> {
            for (int polls = 0; polls < 100_000; polls++) {
                reader.poll(channel, placer);
            }
        });
        assertThat(placer.readItself).isPositive();
        assertThat(Arrays.deepEquals(placer.frames.toArray(), sent.toArray())).isTrue();
    }

    /** Gathers each frame in memory of its own, reading two of three parts itself. */
    private static final class Placer implements Receiver {
        final List<byte[]> frames = new ArrayList<>();
        long readItself;

        private final MemorySegment place = Arena.ofAuto().allocate(2L * Frames.MAX_LENGTH);
        private final Random random;
        private int placed;

        Placer(Random random) {
            this.random = random;
        }

        @Override
        public boolean onPartialFrame(
                int peer, MemorySegment buffer, long offset, int received, int length, Rest rest) {
            if (random.nextInt(3) == 0) {
                return false;
            }
            MemorySegment.copy(buffer, offset + placed, place, placed, received - placed);
            int count = rest.read(place.asSlice(received));
            placed = received + count;
            readItself += count;
            return true;
        }

        @Override
        public boolean onFrame(int peer, MemorySegment buffer, long offset, int length) {
            MemorySegment.copy(buffer, offset + placed, place, placed, length - placed);
            placed = 0;
            return frames.add(place.asSlice(0, length).toArray(JAVA_BYTE));
        }

        @Override
        public void onLost(int peer, String reason) {
            throw new AssertionError(reason);
        }
    }
}
