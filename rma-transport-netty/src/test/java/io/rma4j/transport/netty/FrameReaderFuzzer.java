package io.rma4j.transport.netty;

import io.rma4j.transport.contract.Recorder;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Reads any stream, in pieces and with refusals. It must give the frames that a plain parse finds, and then end. */
public final class FrameReaderFuzzer {
    static final int MARKER = 0x726d_0001;

    private FrameReaderFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        Random random = new Random(Arrays.hashCode(input));
        MemoryChannel channel = new MemoryChannel(1 + random.nextInt(1 + input.length));
        channel.feed(input);
        Recorder recorder = new Recorder();
        recorder.accept((_, _) -> random.nextInt(4) > 0);
        try (Arena arena = Arena.ofConfined()) {
            FrameReader reader = new FrameReader(1, new BufferPool(arena));
            while (!reader.saidGoodbye()) {
                reader.poll(channel, recorder);
            }
        } catch (IOException _) {
            // The stream was broken or cut short, which must not cost the frames before that.
        }
        if (!Arrays.deepEquals(recorder.from(1).toArray(), parse(input).toArray())) {
            throw new AssertionError("the reader's frames differ from the stream's");
        }
    }

    private static List<byte[]> parse(byte[] stream) {
        ByteBuffer in = ByteBuffer.wrap(stream).order(ByteOrder.nativeOrder());
        List<byte[]> frames = new ArrayList<>();
        while (in.remaining() >= Frames.HEADER && in.getInt() == MARKER) {
            int length = in.getInt();
            if (length < 0 || length > Math.min(in.remaining(), Frames.MAX_LENGTH)) {
                break;
            }
            frames.add(new byte[length]);
            in.get(frames.getLast());
        }
        return frames;
    }
}
