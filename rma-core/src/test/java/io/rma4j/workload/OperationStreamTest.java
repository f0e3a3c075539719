package io.rma4j.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.RmaException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OperationStreamTest {
    private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
    private final AtomicLong calls = new AtomicLong();

    private final Workload endless = Workload.of("endless", 2048, rank -> {
        threads.add(Thread.currentThread());
        for (long bytes = 0; ; bytes++) {
            calls.incrementAndGet();
            rank.send(0, 0, bytes);
        }
    });

    static List<Operation> pullAll(Workload workload, int rank) {
        List<Operation> operations = new ArrayList<>();
        try (OperationStream stream = workload.operations(rank)) {
            for (Operation next = stream.next(); !(next instanceof Operation.End); next = stream.next()) {
                operations.add(next);
            }
        }
        return operations;
    }

    @Test
    void eachCallBecomesItsOperationAndRequestsShareOneCounter() {
        Workload workload = Workload.of("each", 3, rank -> {
            long first = rank.receiveAsync(2, 5);
            long second = rank.sendAsync(0, 6, 70);
            rank.await(second);
            rank.awaitAll(first, rank.receiveAsync(1, 0));
            rank.awaitAll();
            rank.sendReceive(2, 7, 1L << 40, 0, 8);
            rank.compute(0, 4e9);
        });
        assertThat(pullAll(workload, 1))
                .containsExactly(
                        new Operation.ReceiveAsync(2, 1, 5, 0),
                        new Operation.SendAsync(1, 0, 6, 70, 1),
                        new Operation.Wait(1),
                        new Operation.ReceiveAsync(1, 1, 0, 2),
                        new Operation.WaitAll(List.of(0L, 2L)),
                        new Operation.WaitAll(List.of()),
                        new Operation.Send(1, 2, 7, 1L << 40),
                        new Operation.Receive(0, 1, 8),
                        new Operation.Delay(0));
    }

    @Test
    void delaysAreCyclesOverFrequencyInSeconds() {
        Operation delay = pullAll(Workload.of("delay", 1, rank -> rank.compute(2_000_000, 4e9)), 0)
                .getFirst();
        assertThat(delay).isEqualTo(new Operation.Delay(0.0005));
        assertThat(((Operation.Delay) delay).nanoseconds()).isEqualTo(500_000);
    }

    @Test
    void theEndRepeats() {
        try (OperationStream stream = Workload.of("empty", 1, _ -> {}).operations(0)) {
            assertThat(List.of(stream.next(), stream.next())).containsOnly(new Operation.End());
        }
    }

    @Test
    void anEndlessSkeletonRunsOnlyJustAheadOfItsConsumer() {
        try (OperationStream stream = endless.operations(7)) {
            assertThat(threads).isEmpty();
            assertThat(stream.next()).isEqualTo(new Operation.Send(7, 0, 0, 0));
            assertThat(calls).hasValue(1);
            for (long pulled = 1; pulled < 20_000; pulled++) {
                assertThat(stream.next()).isEqualTo(new Operation.Send(7, 0, 0, pulled));
                assertThat(calls.get() - pulled).isBetween(1L, 256L);
            }
        }
    }

    @Test
    void closingUnwindsTheSkeletonPastItsCatchOfExceptions() {
        AtomicBoolean unwound = new AtomicBoolean();
        Skeleton stubborn = rank -> {
            threads.add(Thread.currentThread());
            try {
                while (true) {
                    try {
                        rank.delay(1);
                    } catch (RuntimeException e) {
                        calls.incrementAndGet();
                    }
                }
            } finally {
                unwound.set(true);
                rank.barrier();
            }
        };
        OperationStream stream = Workload.of("stubborn", 2, stubborn).operations(0);
        stream.next();
        stream.close();
        stream.close();
        assertThat(unwound).isTrue();
        assertThat(calls).hasValue(0);
        assertThat(threads).hasSize(1).noneMatch(Thread::isAlive);
        assertThatIllegalStateException().isThrownBy(stream::next).withMessageContaining("closed");
    }

    @Test
    void droppedStreamsLeaveNoThreadAndKeptOnesLiveOn() throws InterruptedException {
        try (OperationStream kept = endless.operations(0)) {
            kept.next();
            threads.clear();
            for (int rank = 0; rank < endless.size(); rank++) {
                endless.operations(rank).next();
            }
            assertThat(threads).hasSize(endless.size());
            for (Thread thread : threads) {
                while (!thread.join(Duration.ofMillis(100))) {
                    System.gc();
                }
            }
            assertThat(kept.next()).isEqualTo(new Operation.Send(0, 0, 0, 1));
        }
    }

    @Test
    void aSkeletonsExceptionFollowsItsEarlierOperationsAndRepeats() {
        IOException cause = new IOException("trace is gone");
        Skeleton failing = rank -> {
            rank.delay(1);
            rank.delay(2);
            throw cause;
        };
        try (OperationStream stream = Workload.of("failing", 4, failing).operations(3)) {
            assertThat(List.of(stream.next(), stream.next()))
                    .containsExactly(new Operation.Delay(1), new Operation.Delay(2));
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThatThrownBy(stream::next)
                        .isInstanceOf(RmaException.class)
                        .hasMessageContainingAll("rank 3", "failing")
                        .cause()
                        .isSameAs(cause);
            }
        }
    }

    @Test
    void anErrorReachesTheConsumerAsItIs() {
        AssertionError error = new AssertionError("wrong");
        Workload workload = Workload.of("failing", 1, _ -> {
            throw error;
        });
        assertThatThrownBy(() -> pullAll(workload, 0)).isSameAs(error);
        assertThatThrownBy(workload::totals).isSameAs(error);
    }

    @Test
    void interruptsOnEitherSideAreIgnoredAndKept() {
        Workload workload = Workload.of("interrupted", 1, rank -> {
            Thread.currentThread().interrupt();
            rank.delay(1);
            rank.delay(Thread.interrupted() ? 2 : 0);
        });
        Thread.currentThread().interrupt();
        List<Operation> operations = pullAll(workload, 0);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(operations).containsExactly(new Operation.Delay(1), new Operation.Delay(2));
    }

    @Test
    void mistakesAreRefusedAndAddNothing() {
        List<Skeleton> mistakes = List.of(
                rank -> rank.send(2, 0, 1),
                rank -> rank.sendAsync(0, -1, 1),
                rank -> rank.send(0, 0, -1),
                rank -> rank.receive(-1, 0),
                rank -> rank.sendReceive(0, 0, 1, 2, 0),
                rank -> rank.await(0),
                rank -> rank.awaitAll(-1),
                rank -> rank.delay(Double.NaN),
                rank -> rank.compute(1, 0),
                rank -> rank.allReduce(-8));
        for (Skeleton mistake : mistakes) {
            try (OperationStream stream = Workload.of("mistaken", 2, mistake).operations(1)) {
                assertThatIllegalArgumentException().isThrownBy(stream::next).withMessageStartingWith("rank 1: ");
            }
        }
        assertThatIllegalArgumentException().isThrownBy(() -> endless.operations(2048));
        assertThatIllegalArgumentException().isThrownBy(() -> Workload.of("none", 0, _ -> {}));
    }

    @Test
    void aRankThatOutlivesItsSkeletonIsRefused() {
        AtomicReference<Rank> escaped = new AtomicReference<>();
        Workload.of("leaky", 1, escaped::set).totals();
        assertThatIllegalStateException().isThrownBy(() -> escaped.get().delay(1));
    }

    @Test
    void totalsTooLargeToCountAreRefused() {
        Workload huge = Workload.of("huge", 2, rank -> rank.send(0, 0, Long.MAX_VALUE));
        assertThat(huge.totals(1).bytesSent()).isEqualTo(Long.MAX_VALUE);
        assertThatThrownBy(huge::totals).isInstanceOf(ArithmeticException.class).hasMessageContaining("bytes");
    }

    @Test
    void applicationsAreIndependentAndUnknownOrReleasedRanksEnd() {
        try (Applications applications = new Applications()) {
            int first = applications.load(endless);
            int second = applications.load(endless);
            int third = applications.load(Workload.of("short", 3, rank -> rank.delay(rank.rank())));
            for (long bytes = 0; bytes < 5; bytes++) {
                assertThat(applications.next(first, 4)).isEqualTo(new Operation.Send(4, 0, 0, bytes));
            }
            assertThat(applications.next(second, 4)).isEqualTo(new Operation.Send(4, 0, 0, 0));
            assertThat(applications.next(third, 2)).isEqualTo(new Operation.Delay(2));
            assertThat(applications.rankCount(third)).isEqualTo(3);

            applications.release(first, 4);
            assertThat(threads).extracting(Thread::isAlive).containsExactly(false, true);
            assertThat(List.of(applications.next(first, 4), applications.next(third, 3), applications.next(9, 0)))
                    .containsOnly(new Operation.End());
            assertThat(applications.next(second, 4)).isEqualTo(new Operation.Send(4, 0, 0, 1));
        }
        assertThat(threads).noneMatch(Thread::isAlive);
    }
}
