package io.rma4j.transport.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.rma4j.bench.stress.NumberedFrames;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;

/** Frames arrive whole and in order, while the writer reuses the room that the reader gives back. */
@JCStressTest
@State
@Outcome(id = "0", expect = ACCEPTABLE)
public class RingStress {
    private static final int CAPACITY = 1024;

    private final MemorySegment memory =
            Arena.ofAuto().allocate(CAPACITY + RingBufferDescriptor.TRAILER_LENGTH, Long.BYTES);
    private final RingWriter writer = new RingWriter(memory, RingWriter.maxFrame(CAPACITY));
    private final RingReader reader = new RingReader(0, memory, RingWriter.maxFrame(CAPACITY));

    @Actor
    public void write() {
        for (int number = 0; number < NumberedFrames.FRAMES; number++) {
            MemorySegment frame = NumberedFrames.frame(number);
            while (!writer.offer(frame, (int) frame.byteSize(), frame, 0, 0)) {
                Thread.onSpinWait();
            }
        }
    }

    @Actor
    public void read(J_Result result) {
        NumberedFrames frames = new NumberedFrames();
        while (!frames.isComplete()) {
            var _ = reader.poll(frames);
        }
        result.r1 = frames.wrong();
    }
}
