package io.rma4j.transport.netty;

import static io.rma4j.transport.contract.TransportContract.frame;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Runs the fuzz targets, which make the assertions, on seeded input that is nearly right. */
class WirePropertyTest {
    @Test
    void aHandshakeFinishesOnlyIfNoByteOfItIsChanged() {
        Random random = new Random(1);
        for (int at = 1; at < 160; at++) {
            for (int caller = 0; caller < 2; caller++) {
                byte[] input = new byte[160];
                input[0] = (byte) (2 * random.nextInt(64) + caller);
                input[at] = (byte) (1 << random.nextInt(8));
                HandshakeFuzzer.fuzzerTestOneInput(input);
            }
        }
    }

    @Test
    void aDamagedStreamGivesExactlyTheFramesBeforeTheDamage() {
        Random random = new Random(1);
        ByteBuffer stream = ByteBuffer.allocate(9 * Frames.MAX_LENGTH).order(ByteOrder.nativeOrder());
        int[] oddLengths = {Frames.GOODBYE, -2, Integer.MIN_VALUE, Integer.MAX_VALUE, Frames.MAX_LENGTH + 1, 0};
        for (int round = 0; round < 300; round++) {
            stream.clear();
            for (int i = 0; i < 8; i++) {
                int length = Frames.MAX_LENGTH >> random.nextInt(20);
                stream.putInt(random.nextInt(40) == 0 ? random.nextInt() : FrameReaderFuzzer.MARKER)
                        .putInt(random.nextInt(20) == 0 ? oddLengths[random.nextInt(oddLengths.length)] : length)
                        .put(frame(i, length));
            }
            FrameReaderFuzzer.fuzzerTestOneInput(Arrays.copyOf(stream.array(), stream.position() - random.nextInt(3)));
        }
    }
}
