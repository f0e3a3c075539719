package io.rma4j.behaviour;

import static io.rma4j.Communicator.ANY_SOURCE;
import static io.rma4j.Communicator.ANY_TAG;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.at;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.previous;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;

class MessagesTest {
    @Case(windows = false, needs = OWN_JOB)
    void messagesOutliveASenderThatHasClosed(Rig rig) {
        rig.run(world -> {
            if (world.rank() == 0) {
                for (int i = 0; i < 1_000; i++) {
                    world.send(1, 0, longs(i));
                }
                world.close();
            } else {
                rig.pause(world, 200);
                for (int i = 0; i < 1_000; i++) {
                    assertThat(receiveLong(world, 0, 0)).isEqualTo(i);
                }
            }
        });
    }

    @Case(
            ranks = {1, 2, 3},
            windows = false)
    void smallAndLargeMessagesMatchInTheOrderSent(Rig rig) {
        int[] counts = {1, STREAMED, 0, 1_023, 1_024, 1_025, STREAMED, 2};
        for (Rig limits : List.of(rig, rig.cramped())) {
            limits.run(world -> {
                var sends = new ArrayList<Request>();
                for (int i = 0; i < counts.length; i++) {
                    sends.add(world.sendAsync(next(world), 7, counting(counts[i], i)));
                }
                try (Arena confined = Arena.ofConfined()) {
                    MemorySegment into = confined.allocate(JAVA_LONG, STREAMED + 1);
                    for (int i = 0; i < counts.length; i++) {
                        Status status = world.receive(previous(world), 7, into.fill((byte) -1));
                        assertThat(status).isEqualTo(new Status(previous(world), 7, 8L * counts[i]));
                        assertSame(slice(into, 0, counts[i]), counting(counts[i], i));
                        assertThat(at(into, counts[i])).isEqualTo(-1);
                    }
                }
                Request.awaitAll(sends);
            });
        }
    }

    @Case(windows = false)
    void aSendIsDoneWithAConfinedBufferOnReturn(Rig rig) {
        rig.run(world -> {
            for (int count : new int[] {1, STREAMED}) {
                if (world.rank() == 0) {
                    try (Arena confined = Arena.ofConfined()) {
                        MemorySegment data = confined.allocate(JAVA_LONG, count);
                        world.send(1, 0, data.copyFrom(counting(count, 1)));
                        data.fill((byte) 0);
                    }
                } else {
                    rig.pause(world, 10);
                    MemorySegment into = zeros(count);
                    world.receive(0, 0, into);
                    assertSame(into, counting(count, 1));
                }
            }
        });
    }

    @Case(windows = false)
    void aTagPicksAMessageOutOfTurn(Rig rig) {
        rig.run(world -> {
            int other = next(world);
            for (int tag : new int[] {0, Integer.MAX_VALUE, 5, 0}) {
                world.send(other, tag, longs(tag));
            }
            assertThat(receiveLong(world, other, 5)).isEqualTo(5);
            assertThat(world.receive(ANY_SOURCE, ANY_TAG, zeros(1)).tag()).isZero();
            assertThat(receiveLong(world, other, ANY_TAG)).isEqualTo(Integer.MAX_VALUE);
            assertThat(receiveLong(world, ANY_SOURCE, 0)).isZero();
        });
    }

    @Case(
            ranks = {3, 8},
            windows = false)
    void wildcardsKeepEachSendersOrder(Rig rig) {
        int each = rig.repeats(200);
        rig.run(world -> {
            if (world.rank() > 0) {
                for (int i = 0; i < each; i++) {
                    world.send(0, i % 3, filled(i % 50 == 0 ? 2_000 : 1, i));
                }
                return;
            }
            int[] seen = new int[world.size()];
            MemorySegment into = zeros(2_000);
            for (int i = 0; i < each * (world.size() - 1); i++) {
                Status status = world.receive(ANY_SOURCE, ANY_TAG, into);
                assertThat(status.tag()).isEqualTo(seen[status.source()] % 3);
                assertThat(at(into, 0)).isEqualTo(seen[status.source()]++);
            }
        });
    }

    @Case(
            ranks = {1, 2},
            windows = false)
    void receivesMatchInTheOrderStartedAndNeverTakeACollectivesData(Rig rig) {
        rig.run(world -> {
            int other = next(world);
            MemorySegment into = zeros(4);
            List<Request> receives = List.of(
                    world.receiveAsync(other, 1, slice(into, 0, 1)),
                    world.receiveAsync(ANY_SOURCE, ANY_TAG, slice(into, 1, 1)),
                    world.receiveAsync(other, 1, slice(into, 2, 1)),
                    world.receiveAsync(ANY_SOURCE, 1, slice(into, 3, 1)));
            assertThat(world.allReduceLong(1, Op.SUM)).isEqualTo(world.size());
            for (int i = 1; i <= 4; i++) {
                world.send(other, 1, longs(i));
            }
            Request.awaitAll(receives);
            assertLongs(into, 1, 2, 3, 4);
            assertThat(receives.get(1).status()).isEqualTo(new Status(other, 1, 8));
        });
    }

    @Case(
            ranks = {1, 2},
            windows = false)
    void aProbeShowsAMessageAndLeavesIt(Rig rig) {
        rig.run(world -> {
            int other = next(world);
            for (int count : new int[] {3, STREAMED}) {
                assertThat(world.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
                world.barrier();
                Request send = world.sendAsync(other, 4, counting(count, 0));
                var expected = new Status(other, 4, 8L * count);
                assertThat(world.probe(ANY_SOURCE, ANY_TAG)).isEqualTo(expected);
                assertThat(world.tryProbe(other, 4)).contains(expected);
                assertThat(world.tryProbe(other, 5)).isEmpty();
                assertThat(world.receive(other, 4, zeros(count))).isEqualTo(expected);
                send.await();
            }
        });
    }

    @Case(
            ranks = {1, 2},
            windows = false)
    void aMessageTooLargeForItsBufferCanBeReceivedAgain(Rig rig) {
        rig.run(world -> {
            int other = next(world);
            for (int count : new int[] {3, STREAMED}) {
                MemorySegment small = zeros(2);
                Request early = world.receiveAsync(other, 0, small);
                world.barrier();
                Request send = world.sendAsync(other, 0, counting(count, 1));
                assertThatIllegalArgumentException().isThrownBy(early::await);
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> world.receive(other, 0, small))
                        .withMessageContainingAll(Long.toString(8L * count), "16");
                assertLongs(small, 0, 0);
                MemorySegment into = zeros(count);
                world.receive(other, 0, into);
                assertSame(into, counting(count, 1));
                send.await();
            }
        });
    }

    @Case(
            ranks = {1, 2, 3, 8},
            windows = false)
    void aRingOfLargeSendReceivesDoesNotDeadlock(Rig rig) {
        rig.run(world -> {
            try (Arena confined = Arena.ofConfined()) {
                MemorySegment data = confined.allocate(JAVA_LONG, STREAMED).copyFrom(counting(STREAMED, world.rank()));
                MemorySegment into = confined.allocate(JAVA_LONG, STREAMED);
                Status status = world.sendReceive(next(world), 1, data, previous(world), 1, into);
                assertThat(status).isEqualTo(new Status(previous(world), 1, 8L * STREAMED));
                assertSame(into, counting(STREAMED, previous(world)));
            }
        });
    }

    @Case(windows = false)
    void datatypesSelectAtBothEnds(Rig rig) {
        rig.run(world -> {
            for (int count : new int[] {3, STREAMED}) {
                MemorySegment into = zeros(3 * count);
                Request receive =
                        world.receiveAsync(next(world), 0, into, Datatype.vector(count, 1, 3, Datatype.of(JAVA_LONG)));
                world.send(
                        next(world), 0, counting(2 * count, 0), Datatype.vector(count, 1, 2, Datatype.of(JAVA_LONG)));
                assertThat(receive.status().size()).isEqualTo(8L * count);
                assertLongs(
                        into,
                        LongStream.range(0, 3L * count)
                                .map(i -> i % 3 == 0 ? i / 3 * 2 : 0)
                                .toArray());
            }
        });
    }

    @Case
    void unreceivedMessagesHoldUpNeitherWindowsNorCollectivesNorLaterTags(Rig rig) {
        int messages = rig.repeats(3_000);
        rig.run(1, (world, window) -> {
            int other = next(world);
            MemorySegment data = counting(512 + messages, 0);
            var sends = new ArrayList<Request>();
            for (int i = 0; i < messages; i++) {
                sends.add(world.sendAsync(other, 0, slice(data, i, 512)));
            }
            window.fence();
            window.putLong(other, 0, 1);
            window.fence();
            assertThat(world.allReduceLong(local(window, 0), Op.SUM)).isEqualTo(2);
            sends.add(world.sendAsync(other, 1, longs(-1)));
            assertThat(receiveLong(world, other, 1)).isEqualTo(-1);
            MemorySegment into = zeros(512);
            for (int i = 0; i < messages; i++) {
                world.receive(other, 0, into);
                assertSame(into, slice(data, i, 512));
            }
            Request.awaitAll(sends);
        });
    }

    @Case(
            windows = false,
            needs = {REAL_THREADS, OWN_JOB})
    void aSenderThatRunsAheadWaits(Rig rig) {
        int messages = 20_000;
        var sent = new AtomicInteger();
        rig.run(world -> {
            MemorySegment data = zeros(512);
            if (world.rank() == 0) {
                while (sent.get() < messages) {
                    world.send(1, 0, data);
                    sent.incrementAndGet();
                }
                return;
            }
            Parallel.until("a small send has returned without its receive", () -> sent.get() > 0);
            for (int before = 0; before != sent.get(); rig.pause(world, 50)) {
                before = sent.get();
            }
            assertThat(sent.get()).as("4 KiB messages buffered").isLessThan(messages);
            for (int i = 0; i < messages; i++) {
                world.receive(0, 0, data);
            }
        });
    }

    @Case(windows = false)
    void creditComesBackAsMessagesAreReceived(Rig rig) {
        rig.run(world -> {
            // Both send first, so a send that waited for its receive would deadlock.
            MemorySegment data = zeros(512);
            for (int i = 0; i < rig.repeats(2_000); i++) {
                world.send(next(world), i, data);
                assertThat(world.receive(next(world), ANY_TAG, data).tag()).isEqualTo(i);
            }
        });
    }

    @Case(windows = false)
    void aBadRankTagOrBufferIsRefused(Rig rig) {
        rig.run(world -> {
            int other = next(world);
            Operations.assertAllThrow(
                    IllegalArgumentException.class,
                    List.of(
                            () -> world.send(2, 0, NOTHING),
                            () -> world.send(ANY_SOURCE, 0, NOTHING),
                            () -> world.send(other, ANY_TAG, NOTHING),
                            () -> world.receive(2, 0, NOTHING),
                            () -> world.receive(-2, 0, NOTHING),
                            () -> world.receive(other, -2, NOTHING),
                            () -> world.receive(other, 0, zeros(1).asReadOnly()),
                            () -> world.probe(2, 0),
                            () -> world.sendReceive(other, 0, longs(1), 2, 0, zeros(1)),
                            () -> world.sendReceive(2, 0, longs(1), other, 0, zeros(1))));
            world.send(other, 0, longs(7));
            assertThat(receiveLong(world, other, 0)).isEqualTo(7);
        });
    }

    /** Searching the queues would take five billion steps each time, and so run into the job's deadline. */
    @Case(ranks = 3, windows = false, needs = REAL_THREADS)
    void manyWaitingMessagesOrReceivesSlowNoOther(Rig rig) {
        // Matching is the same on every transport, so one takes the full number.
        int messages = rig.runner().equals(new Threads("local")) ? 100_000 : 2_000;
        rig.run(world -> {
            var requests = new ArrayList<Request>();
            MemorySegment numbers = counting(messages, 0);
            for (int tag = 0; world.rank() > 0 && tag < messages; tag++) {
                requests.add(world.sendAsync(0, tag, slice(numbers, tag, 1)));
            }
            if (world.rank() == 0) {
                world.probe(1, messages - 1);
                long wrong = 0;
                for (int i = 0; i < messages; i++) {
                    wrong |= receiveLong(world, 2, ANY_TAG) ^ i;
                }
                for (int tag = messages - 1; tag >= 0; tag--) {
                    wrong |= receiveLong(world, tag % 2 == 0 ? 1 : ANY_SOURCE, tag) ^ tag;
                }
                assertThat(wrong).isZero();
            }
            MemorySegment into = zeros(messages);
            for (int tag = messages - 1; world.rank() == 0 && tag >= 0; tag--) {
                requests.add(world.receiveAsync(1, tag, slice(into, tag, 1)));
            }
            world.barrier();
            for (int tag = 0; world.rank() == 1 && tag < messages; tag++) {
                world.send(0, tag, slice(numbers, tag, 1));
            }
            Request.awaitAll(requests);
            assertSame(into, world.rank() == 0 ? numbers : zeros(messages));
        });
    }

    @Case(ranks = 1, windows = false)
    void anyMixOfWildcardsTakesTheEarliestMatch(Rig rig) {
        rig.run(world -> {
            var random = new SplittableRandom(1);
            var waiting = new ArrayList<int[]>();
            for (int number = 0; number < rig.repeats(3_000); number++) {
                int tag = random.nextInt(40);
                world.send(0, tag, longs(number));
                waiting.add(new int[] {tag, number});
                // The queue grows for a while and then empties, so its index is built and dropped several times.
                while (!waiting.isEmpty() && random.nextInt(100) < (number / 200 % 2 == 0 ? 30 : 75)) {
                    int wanted = random.nextInt(4) == 0 ? ANY_TAG : waiting.get(random.nextInt(waiting.size()))[0];
                    int[] first = waiting.stream()
                            .filter(message -> wanted == ANY_TAG || message[0] == wanted)
                            .findFirst()
                            .orElseThrow();
                    waiting.remove(first);
                    assertThat(receiveLong(world, random.nextBoolean() ? 0 : ANY_SOURCE, wanted))
                            .isEqualTo(first[1]);
                }
            }
        });
    }

    @Case(windows = false)
    void aSendAboveTheEagerLimitWaitsForItsReceiveThoughItsBytesGoAhead(Rig rig) {
        rig.run(world -> {
            var sends = new ArrayList<Request>();
            // Twice as many bytes as may go ahead.
            for (int i = 0; i < 32; i++) {
                sends.add(world.sendAsync(next(world), i, counting(2_048, i)));
            }
            world.probe(next(world), 31);
            assertThat(sends.getFirst().await(Duration.ofMillis(1))).isFalse();
            world.barrier();
            MemorySegment into = zeros(2_048);
            for (int i = 31; i >= 0; i--) {
                world.receive(next(world), i, into);
                assertSame(into, counting(2_048, i));
            }
            Request.awaitAll(sends);
        });
    }

    @Case(
            windows = false,
            needs = {REAL_THREADS, OWN_JOB})
    void threadsThatWaitForMessagesParkUntilTheirsHasCome(Rig rig) {
        int threads = 200;
        rig.run(world -> {
            if (world.rank() == 1) {
                world.receive(0, 0, zeros(1));
                for (int tag = threads - 1; tag >= 0; tag--) {
                    world.send(0, tag, filled(tag % 10 == 0 ? STREAMED : 1, tag));
                }
                return;
            }
            var waiters = new ConcurrentLinkedQueue<Thread>();
            Parallel.run(threads + 1, tag -> {
                if (tag == threads) {
                    Parallel.until(
                            "all but a few have parked",
                            () -> waiters.stream()
                                            .filter(MessagesTest::isParked)
                                            .count()
                                    >= threads - 2);
                    world.send(1, 0, longs(0));
                    return;
                }
                waiters.add(Thread.currentThread());
                try (Arena confined = Arena.ofConfined()) {
                    MemorySegment into = tag % 3 == 0 ? confined.allocate(JAVA_LONG, STREAMED) : zeros(STREAMED);
                    world.receive(1, tag, into);
                    assertThat(at(into, 0)).isEqualTo(tag);
                }
            });
        });
    }

    /** A thread that polls sleeps in the platform's {@code idle}. */
    private static boolean isParked(Thread thread) {
        List<String> methods = Stream.of(thread.getStackTrace())
                .map(StackTraceElement::getMethodName)
                .toList();
        return methods.contains("park") && methods.contains("passTime") && !methods.contains("idle");
    }

    private static long receiveLong(Communicator world, int source, int tag) {
        MemorySegment into = zeros(1);
        world.receive(source, tag, into);
        return at(into, 0);
    }
}
