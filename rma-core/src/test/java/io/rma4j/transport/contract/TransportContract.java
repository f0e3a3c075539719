package io.rma4j.transport.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises of {@link Transport}. Each transport's module compiles this folder, and extends this class. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class TransportContract {
    protected abstract Transport open(TransportContext context) throws IOException;

    protected Ranks start(int size) throws IOException {
        return Ranks.started(this::open, size, Map.of());
    }

    /** Returns a frame that differs from those of other seeds. */
    public static byte[] frame(int seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    public static void assertArrive(Ranks ranks, int from, int to, List<byte[]> sent) {
        List<byte[]> received = ranks.at(to).from(from);
        ranks.runUntil(() -> received.size() >= sent.size());
        assertThat(received.size()).isEqualTo(sent.size());
        for (int i = 0; i < sent.size(); i++) {
            assertThat(Arrays.mismatch(received.get(i), sent.get(i)))
                    .as("first wrong byte of frame %d", i)
                    .isEqualTo(-1);
        }
    }

    public static void exchange(Ranks ranks, int a, int b) {
        int before = ranks.at(a).from(b).size() + ranks.at(b).from(a).size();
        ranks.send(a, b, frame(a, 8));
        ranks.send(b, a, frame(b, 8));
        ranks.runUntil(() -> ranks.at(a).from(b).size() + ranks.at(b).from(a).size() == before + 2);
        assertThat(ranks.at(a).from(b).removeLast()).isEqualTo(frame(b, 8));
        assertThat(ranks.at(b).from(a).removeLast()).isEqualTo(frame(a, 8));
    }

    /** Offers large frames from rank 0 to rank 1 until one is refused. */
    private static List<byte[]> fill(Ranks ranks) {
        List<byte[]> sent = new ArrayList<>();
        int length = ranks.get(0).maxFrame();
        for (byte[] next = frame(0, length); ranks.offer(0, 1, next); next = frame(sent.size(), length)) {
            sent.add(next);
            assertThat((long) sent.size() * length).as("bytes held").isLessThan(128 << 20);
        }
        return sent;
    }

    @Test
    void framesOfAnySizeAndMemoryArriveWholeAndInOrder() throws IOException {
        Random random = new Random(1);
        try (Ranks ranks = start(2);
                Arena arena = Arena.ofConfined()) {
            int most = ranks.get(0).maxFrame();
            List<MemorySegment> kinds = List.of(arena.allocate(most + 8), MemorySegment.ofArray(new long[most]));
            MemorySegment head = arena.allocate(most);
            List<byte[]> sent = new ArrayList<>();
            for (int i = 0; i < 600; i++) {
                int length = i % 50 == 0 ? most : random.nextInt(1 + (most >> random.nextInt(12)));
                int headLength = i % 3 == 0 ? length : random.nextInt(1 + Math.min(length, 64));
                int offset = random.nextInt(8);
                MemorySegment body = kinds.get(random.nextInt(2));
                byte[] frame = frame(i, length);
                MemorySegment.copy(frame, 0, head, JAVA_BYTE, 0, headLength);
                MemorySegment.copy(frame, headLength, body, JAVA_BYTE, offset, length - headLength);
                ranks.runUntil(() -> ranks.get(0).offer(1, head, headLength, body, offset, length - headLength));
                sent.add(frame);
            }
            assertArrive(ranks, 0, 1, sent);
        }
    }

    @Test
    void aSenderThatRunsAheadIsRefusedAndLosesNothing() throws IOException {
        try (Ranks ranks = start(2)) {
            exchange(ranks, 0, 1);
            List<byte[]> sent = fill(ranks);
            sent.add(frame(-1, 100));
            ranks.send(0, 1, sent.getLast());
            assertArrive(ranks, 0, 1, sent);
        }
    }

    @Test
    void aRefusedFrameComesAgainFirstAndHoldsUpNoOtherPeer() throws IOException {
        try (Ranks ranks = start(3)) {
            AtomicInteger refusals = new AtomicInteger();
            ranks.at(0).accept((peer, _) -> peer != 1 || refusals.incrementAndGet() < 0);
            List<byte[]> sent = List.of(frame(1, 10), frame(2, 0), frame(3, 200));
            sent.forEach(frame -> ranks.send(1, 0, frame));
            ranks.runUntil(() -> refusals.get() > 3);
            exchange(ranks, 0, 2);
            ranks.settle();
            assertThat(ranks.get(0).poll(ranks.at(0))).as("moved").isFalse();
            ranks.at(0).accept((_, _) -> true);
            assertArrive(ranks, 1, 0, sent);
        }
    }

    @Test
    void aReceiverMayReplyFromInsideADelivery() throws IOException {
        try (Ranks ranks = start(2)) {
            ranks.at(1).accept((peer, frame) -> ranks.offer(1, peer, frame));
            List<byte[]> sent = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                sent.add(frame(i, ranks.get(0).maxFrame() >> (i % 10)));
                ranks.send(0, 1, sent.getLast());
            }
            assertArrive(ranks, 1, 0, sent);
        }
    }

    @Test
    void aFrameWhoseDeliveryAnErrorCutShortIsNeverDeliveredAgain() throws IOException {
        try (Ranks ranks = start(2)) {
            exchange(ranks, 0, 1);
            byte[] first = frame(1, 10);
            AtomicInteger deliveries = new AtomicInteger();
            ranks.at(1).accept((_, frame) -> {
                if (Arrays.equals(frame, first) && deliveries.incrementAndGet() == 1) {
                    throw new StackOverflowError();
                }
                return true;
            });
            ranks.send(0, 1, first);
            assertThatThrownBy(() -> ranks.runUntil(() -> false)).isInstanceOf(StackOverflowError.class);
            ranks.send(0, 1, frame(2, 10));
            ranks.runUntil(() ->
                    !ranks.at(1).from(0).isEmpty() || !ranks.at(1).losses().isEmpty());
            assertThat(deliveries).hasValue(1);
        }
    }

    @Test
    void anOversizedFrameIsAnArgumentError() throws IOException {
        try (Ranks ranks = start(2)) {
            byte[] frame = new byte[ranks.get(0).maxFrame() + 1];
            assertThatIllegalArgumentException().isThrownBy(() -> ranks.offer(0, 1, frame));
            exchange(ranks, 0, 1);
        }
    }

    @Test
    void aBodyInAClosedArenaSendsNothingAndLaterFramesStillArrive() throws IOException {
        try (Ranks ranks = start(2)) {
            exchange(ranks, 0, 1);
            MemorySegment body;
            try (Arena arena = Arena.ofShared()) {
                body = arena.allocate(ranks.get(0).maxFrame() - 8);
            }
            MemorySegment head = MemorySegment.ofArray(new byte[8]);
            for (int length : new int[] {8, (int) body.byteSize()}) {
                assertThatIllegalStateException().isThrownBy(() -> ranks.get(0).offer(1, head, 8, body, 0, length));
            }
            ranks.send(0, 1, frame(1, 30));
            assertArrive(ranks, 0, 1, List.of(frame(1, 30)));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOrderlyCloseDeliversEverythingAndIsNoLoss(boolean spokeBefore) throws IOException {
        try (Ranks ranks = start(2)) {
            if (spokeBefore) {
                ranks.get(0).monitor(1);
                ranks.get(1).monitor(0);
                exchange(ranks, 0, 1);
                // Input that the closing rank never reads must not cost it its output.
                ranks.send(1, 0, frame(0, 100));
            }
            List<byte[]> sent = fill(ranks);
            ranks.close(0, true);
            assertArrive(ranks, 0, 1, sent);
            byte[] late = new byte[ranks.get(1).maxFrame()];
            for (int i = 0; i < 100; i++) {
                ranks.send(1, 0, late);
            }
            ranks.settle();
            assertThat(ranks.at(1).losses()).isEmpty();
        }
    }

    @Test
    void aFailedRankIsReportedOnceAfterItsFrames() throws IOException {
        try (Ranks ranks = start(2)) {
            exchange(ranks, 0, 1);
            ranks.at(1).accept((_, _) -> false);
            for (int i = 0; i < 40; i++) {
                ranks.send(0, 1, frame(i, 50));
            }
            ranks.close(0, false);
            ranks.settle();
            assertThat(ranks.at(1).losses()).isEmpty();
            ranks.at(1).accept((_, _) -> true);
            ranks.runUntil(() -> !ranks.at(1).losses().isEmpty());
            byte[] late = new byte[ranks.get(1).maxFrame()];
            for (int i = 0; i < 100; i++) {
                assertThat(ranks.offer(1, 0, late)).isTrue();
            }
            ranks.settle();
            assertThat(ranks.at(1).losses()).singleElement().satisfies(loss -> {
                assertThat(loss.peer()).isZero();
                assertThat(loss.framesBefore()).isEqualTo(40);
            });
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aMonitoredRankThatNeverSentIsStillMissed(int failing) throws IOException {
        try (Ranks ranks = start(2)) {
            int other = 1 - failing;
            ranks.get(other).monitor(failing);
            ranks.close(failing, false);
            ranks.runUntil(() -> !ranks.at(other).losses().isEmpty());
            assertThat(ranks.at(other).losses().getFirst().peer()).isEqualTo(failing);
        }
    }

    @Test
    void anInterruptedThreadLosesNothingAndKeepsItsFlag() throws IOException {
        Thread.currentThread().interrupt();
        try (Ranks ranks = start(2)) {
            ranks.get(0).monitor(1);
            ranks.get(1).monitor(0);
            exchange(ranks, 0, 1);
            ranks.get(0).await(1_000_000);
            exchange(ranks, 0, 1);
            ranks.get(0).close(false);
            assertThat(ranks.at(0).losses()).isEmpty();
        }
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void virtualAndPlatformThreadsMayTakeTurns() throws Exception {
        try (Ranks ranks = start(2)) {
            AtomicInteger turns = new AtomicInteger();
            for (int i = 0; i < 20; i++) {
                Thread.Builder kind = i % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform();
                kind.start(() -> {
                            exchange(ranks, 0, 1);
                            turns.incrementAndGet();
                        })
                        .join();
            }
            assertThat(turns).hasValue(20);
        }
    }

    @Test
    void closedJobsLeaveNoDescriptorOrThread() throws IOException {
        File descriptors = new File("/proc/self/fd");
        assumeTrue(descriptors.isDirectory(), "descriptors are counted in /proc");
        runShortJobs();
        int before = descriptors.list().length;
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        for (int i = 0; i < 5; i++) {
            runShortJobs();
        }
        assertThat(descriptors.list().length).isLessThanOrEqualTo(before);
        waitFor(() -> threads.containsAll(Thread.getAllStackTraces().keySet()));
    }

    private static void waitFor(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean() && System.nanoTime() - start < 20_000_000_000L) {
            Thread.onSpinWait();
        }
        assertThat(condition.getAsBoolean()).isTrue();
    }

    private void runShortJobs() throws IOException {
        new Ranks(this::open, 3, 1, Map.of()).close();
        try (Ranks ranks = start(3)) {
            exchange(ranks, 0, 1);
            ranks.send(2, 0, frame(0, 8));
            ranks.close(1, true);
        }
    }
}
