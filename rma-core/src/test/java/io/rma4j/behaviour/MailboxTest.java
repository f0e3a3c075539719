package io.rma4j.behaviour;

import static io.rma4j.behaviour.Need.REAL_THREADS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Mailbox;
import io.rma4j.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;

/**
 * Each message is handled once and in order, and a drain ends exactly when all are. A close is silent in a failed job,
 * so a barrier follows it wherever the simulator may have killed a rank.
 */
class MailboxTest {
    /** These pairs of longs are several times the credit of any mailbox. */
    static final int BEYOND_CREDIT = 150_000;

    private static final int[] LENGTHS = {0, 0, 1, 7, 8, 8, 16, 16, 16, 24, 64, 65, 1_000, 8 << 10, 64 << 10};

    /** Checks that each source's first words count up from 0. */
    static final class Counting implements Mailbox.Handler {
        final long[] next;

        Counting(Communicator world) {
            this.next = new long[world.size()];
        }

        @Override
        public void handle(Mailbox box, int source, MemorySegment data, long offset, int length) {
            long number = data.get(JAVA_LONG, offset);
            if (number != next[source]++ || data.get(JAVA_LONG, offset + 8) != ~number || length != 16) {
                throw new AssertionError("message " + (next[source] - 1) + " of rank " + source + " is " + number);
            }
        }
    }

    static void sendNumbered(Mailbox box, int target, long from, long to) {
        for (long number = from; number < to; number++) {
            box.send(target, number, ~number);
        }
    }

    @Case(
            ranks = {1, 2, 5},
            windows = false)
    void eachPairKeepsItsOrderBeyondItsCredit(Rig rig) {
        rig.run(world -> {
            var counting = new Counting(world);
            try (Mailbox box = world.mailbox(counting)) {
                for (int target = 0; target < world.size(); target++) {
                    sendNumbered(box, target, 0, BEYOND_CREDIT / 2);
                }
            }
            world.barrier();
            assertThat(counting.next).containsOnly(BEYOND_CREDIT / 2);
        });
    }

    @Case(ranks = 3, windows = false)
    void messagesOfAnyLengthArriveWhole(Rig rig) {
        for (Rig each : List.of(rig, rig.cramped())) {
            each.run(MailboxTest::exchangeAllLengths);
        }
    }

    private static void exchangeAllLengths(Communicator world) {
        int count = 40;
        byte[] pattern = new byte[(64 << 10) + count];
        new SplittableRandom(1).nextBytes(pattern);
        MemorySegment expected = MemorySegment.ofArray(pattern);
        int[] next = new int[world.size()];
        Mailbox.Handler check = (_, source, data, offset, length) -> {
            int number = next[source]++;
            assertThat(offset % 8).isZero();
            assertThat(length).isEqualTo(LENGTHS[(number + source) % LENGTHS.length]);
            assertThat(data.asSlice(offset, length).mismatch(expected.asSlice(number, length)))
                    .isEqualTo(-1);
        };
        try (Arena arena = Arena.ofConfined();
                Mailbox box = world.mailbox(check)) {
            MemorySegment confined = arena.allocateFrom(JAVA_BYTE, pattern);
            for (int number = 0; number < count; number++) {
                for (int target = 0; target < world.size(); target++) {
                    int length = LENGTHS[(number + world.rank()) % LENGTHS.length];
                    box.send(target, number % 2 == 0 ? confined : expected, number, length);
                }
            }
        }
        world.barrier();
        assertThat(next).containsOnly(count);
    }

    @Case(
            ranks = {1, 2, 4},
            windows = false)
    void drainOutlastsAChain(Rig rig) {
        runChain(rig, rig.roundTrips(3_000));
    }

    @Tag("large")
    @Case(ranks = 3, windows = false)
    void drainOutlastsAMillionHops(Rig rig) {
        runChain(rig, 1_000_000);
    }

    private static void runChain(Rig rig, int hops) {
        rig.run(world ->
                assertThat(world.allReduceLong(chain(world, hops), Op.SUM)).isEqualTo(hops));
    }

    /** Passes one message from rank to rank, and returns how many of its hops had ended here when the drain did. */
    static long chain(Communicator world, int hops) {
        long[] seen = {0};
        Mailbox.Handler forward = (box, _, data, offset, _) -> {
            seen[0]++;
            long left = data.get(JAVA_LONG, offset) - 1;
            if (left > 0) {
                box.send(new SplittableRandom(left).nextInt(world.size()), left, 0);
            }
        };
        try (Mailbox box = world.mailbox(forward)) {
            if (world.rank() == world.size() - 1) {
                box.send(0, hops, 0);
            }
            box.drain();
            return seen[0];
        }
    }

    @Case(
            ranks = {2, 5},
            windows = false)
    void drainOutlastsAWideFanOut(Rig rig) {
        int width = 70;
        rig.run(world -> {
            long[] leaves = {0};
            Mailbox.Handler spread = (box, _, data, offset, _) -> {
                long depth = data.get(JAVA_LONG, offset);
                leaves[0] += depth == 0 ? 1 : 0;
                for (int i = 0; depth > 0 && i < width; i++) {
                    box.send((world.rank() + i) % world.size(), depth - 1, 0);
                }
            };
            try (Mailbox box = world.mailbox(spread)) {
                if (world.rank() == 0) {
                    box.send(1, 3, 0);
                }
                box.drain();
                assertThat(world.allReduceLong(leaves[0], Op.SUM)).isEqualTo((long) width * width * width);
            }
        });
    }

    @Case(ranks = 4, windows = false)
    void drainWaitsForALateRank(Rig rig) {
        rig.run(world -> {
            var counting = new Counting(world);
            try (Mailbox box = world.mailbox(counting)) {
                if (world.rank() == 3) {
                    rig.pause(world, 30);
                    sendNumbered(box, 2, 0, 5);
                } else if (world.rank() == 0) {
                    sendNumbered(box, 3, 0, BEYOND_CREDIT);
                }
                box.drain();
                assertThat(counting.next)
                        .containsExactly(world.rank() == 3 ? BEYOND_CREDIT : 0, 0, 0, world.rank() == 2 ? 5 : 0);
            }
        });
    }

    @Case(
            ranks = {2, 7},
            windows = false)
    void phasesBackToBackDoNotMix(Rig rig) {
        rig.run(world -> {
            List<Long> seen = new ArrayList<>();
            try (Mailbox box = world.mailbox((_, _, data, offset, _) -> seen.add(data.get(JAVA_LONG, offset)))) {
                for (long phase = 0; phase < rig.roundTrips(300); phase++) {
                    for (int target = 0; target < world.size(); target++) {
                        box.send(target, phase, 0);
                    }
                    box.drain();
                    assertThat(seen).hasSize(world.size()).containsOnly(phase);
                    seen.clear();
                }
            }
        });
    }

    @Case(windows = false)
    void pollSendsAndHandlesWithoutADrain(Rig rig) {
        rig.run(world -> {
            boolean[] answered = {false};
            Mailbox.Handler echo = (box, source, data, offset, _) -> {
                if (data.get(JAVA_LONG, offset) == 0) {
                    box.send(source, 1, 0);
                } else {
                    answered[0] = true;
                }
            };
            try (Mailbox box = world.mailbox(echo)) {
                assertThat(world.rank() == 0 && box.poll()).isFalse();
                if (world.rank() == 0) {
                    box.send(1, 0, 0);
                    boolean ran = false;
                    while (!ran) {
                        ran = box.poll();
                    }
                    assertThat(answered[0]).isTrue();
                }
            }
        });
    }

    @Case(
            ranks = {1, 2},
            windows = false)
    void handlersRunOnTheCallerAndNeverNest(Rig rig) {
        rig.run(world -> {
            Thread caller = Thread.currentThread();
            int[] depth = {0};
            long[] handled = {0};
            Mailbox.Handler inner = (_, _, _, _, _) -> handled[0] += depth[0] == 0 ? 1 : 0;
            try (Mailbox other = world.mailbox(inner);
                    Mailbox box = world.mailbox((self, _, data, offset, _) -> {
                        if (depth[0]++ != 0 || !Thread.currentThread().equals(caller)) {
                            throw new AssertionError("a handler ran inside another, or on another thread");
                        }
                        for (long i = data.get(JAVA_LONG, offset); i > 0; i--) {
                            self.send((int) (i % world.size()), 0, 0);
                            other.send((int) (i % world.size()), 0, 0);
                        }
                        depth[0]--;
                    })) {
                box.send(world.rank(), BEYOND_CREDIT, 0);
            }
            world.barrier();
            assertThat(handled[0]).isEqualTo(BEYOND_CREDIT);
        });
    }

    @Case(windows = false)
    void aHandlerMayReuseTheBufferThatTheProgramIsSending(Rig rig) {
        rig.run(world -> {
            long[] words = new long[2];
            var counting = new Counting(world);
            try (Mailbox box = world.mailbox((self, source, data, offset, length) -> {
                words[0] = -1;
                counting.handle(self, source, data, offset, length);
            })) {
                for (int number = 0; number < 20_000; number++) {
                    words[0] = number;
                    words[1] = ~number;
                    box.send(1 - world.rank(), MemorySegment.ofArray(words), 0, 16);
                }
            }
            world.barrier();
            assertThat(counting.next[1 - world.rank()]).isEqualTo(20_000);
        });
    }

    @Case(ranks = 3)
    void aHandlerMayUseWindows(Rig rig) {
        rig.run(1, (world, window) -> {
            window.lockAll();
            try (Mailbox box =
                    world.mailbox((_, source, _, _, _) -> window.getAndAccumulateLong(source, 0, 1, Op.SUM))) {
                for (int i = 0; i < 30; i++) {
                    box.send(i % world.size(), 0, 0);
                }
            }
            world.barrier();
            assertThat(window.getLong(world.rank(), 0)).isEqualTo(30);
            window.unlockAll();
        });
    }

    @Case
    void windowsWorkWhileATargetHandlesNothing(Rig rig) {
        rig.run(1, (world, window) -> {
            window.lockAll();
            var counting = new Counting(world);
            try (Mailbox box = world.mailbox((self, source, data, offset, length) -> {
                if (source == world.rank()) {
                    // Only a handler can send more than the credit without waiting.
                    sendNumbered(self, 1, 0, BEYOND_CREDIT);
                } else {
                    counting.handle(self, source, data, offset, length);
                }
            })) {
                if (world.rank() == 0) {
                    box.send(0, 0, 0);
                    assertThat(box.poll()).isTrue();
                    window.accumulateLong(1, 0, 1, Op.SUM);
                    window.flush(1);
                } else {
                    window.awaitLong(0, seen -> seen == 1);
                    assertThat(counting.next[0]).isZero();
                }
            }
            world.barrier();
            assertThat(counting.next[0]).isEqualTo((long) world.rank() * BEYOND_CREDIT);
            window.unlockAll();
        });
    }

    @Case(
            ranks = {2, 3},
            windows = false)
    void aRankThatWaitsInOneMailboxDoesNotBlockAnother(Rig rig) {
        rig.run(world -> {
            var first = new Counting(world);
            var second = new Counting(world);
            int next = (world.rank() + 1) % world.size();
            int previous = (world.rank() + world.size() - 1) % world.size();
            try (Mailbox a = world.mailbox(first);
                    Mailbox b = world.mailbox(second)) {
                sendNumbered(world.rank() == 0 ? a : b, next, 0, BEYOND_CREDIT);
                sendNumbered(world.rank() == 0 ? b : a, next, 0, BEYOND_CREDIT);
                a.drain();
                assertThat(first.next[previous]).isEqualTo(BEYOND_CREDIT);
                b.drain();
                assertThat(second.next[previous]).isEqualTo(BEYOND_CREDIT);
            }
        });
    }

    @Case(ranks = 5, windows = false)
    void aSplitCommunicatorsMailboxUsesItsRanks(Rig rig) {
        rig.run(world -> {
            try (Communicator part = world.split(world.rank() % 2, -world.rank())) {
                var counting = new Counting(part);
                try (Mailbox box = part.mailbox(counting)) {
                    for (int target = 0; target < part.size(); target++) {
                        sendNumbered(box, target, 0, 10 + part.rank());
                    }
                }
                assertThat(counting.next).startsWith(10, 11).hasSize(3 - world.rank() % 2);
            }
        });
    }

    @Case(windows = false, needs = REAL_THREADS)
    void twoThreadsEachUseAMailbox(Rig rig) {
        rig.run(world -> {
            var first = new Counting(world);
            var second = new Counting(world);
            try (Mailbox a = world.mailbox(first);
                    Mailbox b = world.mailbox(second)) {
                var other = new FutureTask<>(() -> sendInPhases(world, b), true);
                Thread.ofVirtual().start(other);
                sendInPhases(world, a);
                assertThat(other.get()).isTrue();
            }
            world.barrier();
            assertThat(first.next).isEqualTo(second.next).containsOnly(0, 200_000);
        });
    }

    private static void sendInPhases(Communicator world, Mailbox box) {
        for (long from = 0; from < 200_000; from += 50_000) {
            sendNumbered(box, 1 - world.rank(), from, from + 50_000);
            box.drain();
        }
    }
}
