package io.rma4j.internal.window;

import static io.rma4j.internal.window.wire.WindowHeader.COMPLETES;
import static io.rma4j.internal.window.wire.WindowHeader.POSTS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.rma4j.internal.memory.SharedWords;
import io.rma4j.internal.window.wire.WindowHeader;
import io.rma4j.internal.window.wire.WindowLock;
import java.lang.foreign.Arena;
import java.nio.LongBuffer;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;

/** The lock and the counters that the ranks of a host share. Outcomes that are not listed fail. */
public final class HeaderStress {
    private HeaderStress() {}

    private static WindowHeader header() {
        return new WindowHeader(Arena.ofAuto().allocate(WindowHeader.bytes(2, 0), Long.BYTES), 2);
    }

    private static WindowLock windowLock() {
        return new WindowLock(Arena.ofAuto().allocate(WindowLock.bytes(2), Long.BYTES));
    }

    private static void acquire(WindowLock lock, int slot, boolean exclusive) {
        if (lock.tryAcquire(exclusive)) {
            return;
        }
        long ticket = lock.enqueue(exclusive);
        lock.show(slot, ticket);
        while (!lock.tryAcquireInTurn(ticket)) {
            Thread.onSpinWait();
        }
        lock.show(slot, WindowLock.NO_TICKET);
        lock.dequeue();
    }

    @JCStressTest
    @State
    @Outcome(id = "2", expect = ACCEPTABLE)
    public static class WritersLoseNoUpdate {
        private final WindowLock lock = windowLock();
        private long count;

        @Actor
        public void first() {
            increment(0);
        }

        @Actor
        public void second() {
            increment(1);
        }

        @Arbiter
        public void total(J_Result result) {
            result.r1 = count;
        }

        private void increment(int slot) {
            acquire(lock, slot, true);
            count++;
            lock.release(true);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"0, 0", "1, 1"},
            expect = ACCEPTABLE)
    public static class ReaderSeesAllOfAWriterOrNone {
        private final WindowLock lock = windowLock();
        private long x;
        private long y;

        @Actor
        public void writer() {
            acquire(lock, 0, true);
            x = 1;
            y = 1;
            lock.release(true);
        }

        @Actor
        public void reader(JJ_Result result) {
            acquire(lock, 1, false);
            result.r1 = y;
            result.r2 = x;
            lock.release(false);
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "1, 1", expect = ACCEPTABLE)
    public static class MutualPostsShowEachRankTheOthersWrite {
        private final WindowHeader header = header();
        private long x;
        private long y;

        @Actor
        public void first(JJ_Result result) {
            x = 1;
            meet(0);
            result.r1 = y;
        }

        @Actor
        public void second(JJ_Result result) {
            y = 1;
            meet(1);
            result.r2 = x;
        }

        private void meet(int localRank) {
            SharedWords.setRelease(header.countersWith(1, localRank == 0), POSTS, 1);
            while (SharedWords.getAcquire(header.countersWith(1, localRank != 0), POSTS) < 1) {
                Thread.onSpinWait();
            }
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "1, 2", expect = ACCEPTABLE)
    public static class PostAndCompleteHandOverTheMemory {
        private final WindowHeader header = header();
        private final LongBuffer fromTarget = header.countersWith(1, true);
        private final LongBuffer fromOrigin = header.countersWith(1, false);
        private long x;

        @Actor
        public void target(JJ_Result result) {
            x = 1;
            SharedWords.setRelease(fromTarget, POSTS, 1);
            while (SharedWords.getAcquire(fromOrigin, COMPLETES) < 1) {
                Thread.onSpinWait();
            }
            result.r2 = x;
        }

        @Actor
        public void origin(JJ_Result result) {
            while (SharedWords.getAcquire(fromTarget, POSTS) < 1) {
                Thread.onSpinWait();
            }
            result.r1 = x;
            x = 2;
            SharedWords.setRelease(fromOrigin, COMPLETES, 1);
        }
    }
}
