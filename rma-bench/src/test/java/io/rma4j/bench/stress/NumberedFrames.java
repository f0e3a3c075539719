package io.rma4j.bench.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Receives numbered frames, and counts the words that are not what was sent. */
public final class NumberedFrames implements Receiver {
    /** Enough frames to go round a small ring several times. */
    public static final int FRAMES = 24;

    private int received;
    private long wrong;

    /** Returns a frame of one to seven words, each of which is its number plus one. */
    public static MemorySegment frame(int number) {
        long[] words = new long[1 + number % 7];
        Arrays.fill(words, number + 1L);
        return MemorySegment.ofArray(words);
    }

    public boolean isComplete() {
        return received == FRAMES;
    }

    public long wrong() {
        return wrong;
    }

    @Override
    public boolean onFrame(int peer, MemorySegment buffer, long offset, int length) {
        wrong += length == (1 + received % 7) * Long.BYTES ? 0 : 1;
        received++;
        for (int at = 0; at < length; at += Long.BYTES) {
            wrong += buffer.get(JAVA_LONG_UNALIGNED, offset + at) == received ? 0 : 1;
        }
        return true;
    }

    @Override
    public void onLost(int peer, String reason) {
        wrong++;
    }
}
