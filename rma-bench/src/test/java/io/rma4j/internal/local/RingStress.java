package io.rma4j.internal.local;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.rma4j.bench.stress.NumberedFrames;
import java.lang.foreign.MemorySegment;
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
    private final Ring ring = new Ring(0, 32, 256);

    @Actor
    public void write() {
        for (int number = 0; number < NumberedFrames.FRAMES; number++) {
            MemorySegment frame = NumberedFrames.frame(number);
            while (!ring.offer(frame, (int) frame.byteSize(), frame, 0, 0)) {
                Thread.onSpinWait();
            }
        }
    }

    @Actor
    public void read(J_Result result) {
        NumberedFrames frames = new NumberedFrames();
        while (!frames.isComplete()) {
            var _ = ring.poll(frames);
        }
        result.r1 = frames.wrong();
    }
}
