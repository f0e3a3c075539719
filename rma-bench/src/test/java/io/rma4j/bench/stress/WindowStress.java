package io.rma4j.bench.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.rma4j.Op;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;

/** The promises of two ranks' direct operations on a real window. Each trial has two fresh elements of rank 0. */
public final class WindowStress {
    /** Far more than the trials that are alive at once. */
    private static final long TRIALS = 1 << 20;

    private static final MemorySegment ONE = MemorySegment.ofArray(new long[] {1});
    private static final AtomicLong NEXT_TRIAL = new AtomicLong();
    private static final List<Window> WINDOWS = LockedWindows.open(2 * TRIALS);
    private static final Window OWNER = WINDOWS.get(0);
    private static final Window PEER = WINDOWS.get(1);

    private WindowStress() {}

    private static long freshElements() {
        long index = NEXT_TRIAL.getAndIncrement() % TRIALS * 2;
        OWNER.local().asSlice(index * Long.BYTES, 2 * Long.BYTES).fill((byte) 0);
        return index;
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"0, 1", "1, 0", "1, 1"},
            expect = ACCEPTABLE)
    public static class FlushCompletesAPutBeforeALaterGet {
        private final long at = freshElements();

        @Actor
        public void owner(JJ_Result result) {
            OWNER.putLong(0, at, 1);
            OWNER.flush(0);
            result.r1 = OWNER.getLong(0, at + 1);
        }

        @Actor
        public void peer(JJ_Result result) {
            PEER.putLong(0, at + 1, 1);
            PEER.flush(0);
            result.r2 = PEER.getLong(0, at);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"0, 0", "0, 1", "1, 1"},
            expect = ACCEPTABLE)
    public static class WritesLandInTheOrderIssued {
        private final long at = freshElements();

        @Actor
        public void peer() {
            PEER.accumulateLong(0, at, 1, Op.SUM);
            PEER.putLong(0, at + 1, 1);
        }

        @Actor
        public void owner(JJ_Result result) {
            result.r1 = OWNER.getLong(0, at + 1);
            result.r2 = OWNER.getLong(0, at);
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "1", expect = ACCEPTABLE)
    public static class SignalShowsItsData {
        private final long at = freshElements();

        @Actor
        public void peer() {
            PEER.putSignal(0, at, ONE, at + 1, 1, Op.REPLACE);
        }

        @Actor
        public void owner(J_Result result) {
            var _ = OWNER.awaitLong(at + 1, signal -> signal == 1);
            result.r1 = OWNER.local().getAtIndex(JAVA_LONG, at);
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "4", expect = ACCEPTABLE)
    public static class ScalarAndBulkAccumulatesLoseNoUpdate {
        private final long at = freshElements();

        @Actor
        public void peer() {
            PEER.accumulateLong(0, at, 1, Op.SUM);
            PEER.accumulateLong(0, at, 1, Op.SUM);
            PEER.flush(0);
        }

        @Actor
        public void owner() {
            OWNER.accumulate(0, at, ONE, Op.SUM);
            var _ = OWNER.getAndAccumulateLong(0, at, 1, Op.SUM);
        }

        @Arbiter
        public void total(J_Result result) {
            result.r1 = OWNER.getLong(0, at);
        }
    }
}
