package io.rma4j.internal.window;

import static io.rma4j.internal.window.wire.WindowHeader.Counters.COMPLETES;
import static io.rma4j.internal.window.wire.WindowHeader.Counters.POSTS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.rma4j.internal.window.wire.TicketLock;
import io.rma4j.internal.window.wire.WindowHeader;
import java.lang.foreign.MemorySegment;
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
        return new WindowHeader(MemorySegment.ofArray(new long[(int) WindowHeader.bytes(2) / Long.BYTES]), 2);
    }

    private static TicketLock ticketLock() {
        return new TicketLock(MemorySegment.ofArray(new long[TicketLock.BYTES / Long.BYTES]));
    }

    private static void acquire(TicketLock lock, boolean exclusive) {
        long ticket = lock.request(exclusive);
        while (!lock.isServed(ticket, exclusive)) {
            Thread.onSpinWait();
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "2", expect = ACCEPTABLE)
    public static class WritersLoseNoUpdate {
        private final TicketLock lock = ticketLock();
        private long count;

        @Actor
        public void first() {
            increment();
        }

        @Actor
        public void second() {
            increment();
        }

        @Arbiter
        public void total(J_Result result) {
            result.r1 = count;
        }

        private void increment() {
            acquire(lock, true);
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
        private final TicketLock lock = ticketLock();
        private long x;
        private long y;

        @Actor
        public void writer() {
            acquire(lock, true);
            x = 1;
            y = 1;
            lock.release(true);
        }

        @Actor
        public void reader(JJ_Result result) {
            acquire(lock, false);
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
            header.countersWith(1, localRank == 0).set(POSTS, 1);
            while (header.countersWith(1, localRank != 0).get(POSTS) < 1) {
                Thread.onSpinWait();
            }
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "1, 2", expect = ACCEPTABLE)
    public static class PostAndCompleteHandOverTheMemory {
        private final WindowHeader header = header();
        private final WindowHeader.Counters fromTarget = header.countersWith(1, true);
        private final WindowHeader.Counters fromOrigin = header.countersWith(1, false);
        private long x;

        @Actor
        public void target(JJ_Result result) {
            x = 1;
            fromTarget.set(POSTS, 1);
            while (fromOrigin.get(COMPLETES) < 1) {
                Thread.onSpinWait();
            }
            result.r2 = x;
        }

        @Actor
        public void origin(JJ_Result result) {
            while (fromTarget.get(POSTS) < 1) {
                Thread.onSpinWait();
            }
            result.r1 = x;
            x = 2;
            fromOrigin.set(COMPLETES, 1);
        }
    }
}
