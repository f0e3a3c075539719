package io.rma4j.behaviour;

import static io.rma4j.behaviour.MailboxTest.BEYOND_CREDIT;
import static io.rma4j.behaviour.MailboxTest.sendNumbered;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import io.rma4j.Mailbox;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.behaviour.MailboxTest.Counting;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Mistakes leave a mailbox usable, and nothing in one hangs. */
class MailboxFailuresTest {
    private static final Mailbox.Handler IGNORE = (_, _, _, _, _) -> {};

    private static final List<Consumer<Mailbox>> WAITS_ON_RANK_1 =
            List.of(Mailbox::drain, box -> sendNumbered(box, 1, 0, Long.MAX_VALUE), box -> {
                while (true) {
                    var _ = box.poll();
                }
            });

    @Case(windows = false)
    void aBadSendThrowsAndLeavesTheMailboxUsable(Rig rig) {
        rig.run(world -> {
            var counting = new Counting(world);
            MemorySegment large = MemorySegment.ofArray(new byte[70_000]);
            MemorySegment freed;
            try (Arena arena = Arena.ofConfined()) {
                freed = arena.allocate(16);
            }
            Mailbox box = world.mailbox(counting);
            sendNumbered(box, 0, 0, 3);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> box.send(2, 0, 0))
                    .withMessageContaining("ranks 0 to 1");
            assertThatIllegalArgumentException().isThrownBy(() -> box.send(-1, large, 0, 8));
            assertThatIllegalArgumentException().isThrownBy(() -> box.send(0, large, 0, -1));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> box.send(0, large, 0, 65_537))
                    .withMessageContaining("0 to 65536 bytes");
            assertThatIndexOutOfBoundsException().isThrownBy(() -> box.send(0, large, -1, 16));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> box.send(0, large, 69_985, 16));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> box.send(0, large, Long.MAX_VALUE, 16));
            assertThatIllegalStateException().isThrownBy(() -> box.send(0, freed, 0, 16));
            sendNumbered(box, 0, 3, 5);
            box.close();
            box.close();
            world.barrier();
            assertThat(counting.next).containsOnly(world.rank() == 0 ? 5 : 0);
            assertThatIllegalStateException()
                    .isThrownBy(() -> box.send(0, 0, 0))
                    .withMessageContaining("closed");
            assertThatIllegalStateException().isThrownBy(box::poll);
            assertThatIllegalStateException().isThrownBy(box::drain);
        });
    }

    @Case(windows = false)
    void aMissingHandlerFailsOnEveryRank(Rig rig) {
        rig.run(world -> {
            assertThatRuntimeException()
                    .isThrownBy(() -> world.mailbox(world.rank() == 1 ? null : IGNORE))
                    .withMessageContaining("handler");
            assertThat(MailboxTest.chain(world, 1)).isEqualTo(1 - world.rank());
        });
    }

    @Case
    void aHandlerMayNotWaitForOtherRanksCalls(Rig rig) {
        rig.run(1, (world, window) -> {
            int[] handled = {0};
            try (Mailbox other = world.mailbox(IGNORE);
                    Mailbox box = world.mailbox((self, _, _, _, _) -> {
                        List<Runnable> calls = List.of(
                                self::poll,
                                self::drain,
                                self::close,
                                other::drain,
                                world::barrier,
                                window::fence,
                                window::free,
                                () -> world.allReduceLong(1, Op.SUM),
                                () -> world.split(0, 0),
                                () -> world.allocate(JAVA_LONG, 1),
                                () -> world.mailbox(IGNORE));
                        for (Runnable call : calls) {
                            assertThatIllegalStateException()
                                    .isThrownBy(call::run)
                                    .withMessageContaining("handler");
                        }
                        handled[0]++;
                    })) {
                box.send(0, 0, 0);
            }
            world.barrier();
            assertThat(handled[0]).isEqualTo(world.rank() == 0 ? 2 : 0);
            world.barrier();
            window.fence();
        });
    }

    @Case(ranks = 3, windows = false, needs = OWN_JOB)
    void whatAHandlerThrowsFailsTheJobEvenIfItIsCaught(Rig rig) {
        var original = new ArithmeticException("the handler's own failure");
        var told = new AtomicInteger();
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> rig.run(world -> {
                    assertThatExceptionOfType(RankFailedException.class)
                            .isThrownBy(() -> {
                                try (Mailbox box = world.mailbox((_, _, _, _, _) -> {
                                    throw original;
                                })) {
                                    box.send(1, 0, 0);
                                    box.drain();
                                }
                            })
                            .withMessageContaining(original.getMessage());
                    told.incrementAndGet();
                }))
                .satisfies(e -> assertThat(e.rank()).isEqualTo(1))
                .havingCause()
                .isSameAs(original);
        assertThat(told).hasValue(3);
    }

    @Case(
            ranks = {1, 2},
            windows = false,
            needs = OWN_JOB)
    void handlersThatQueueTooMuchFailTheJobAndNameTheSetting(Rig rig) {
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> rig.set("rma.mailbox.overflow", "256k").run(world -> {
                    int last = world.size() - 1;
                    try (Mailbox box = world.mailbox((self, _, _, _, _) -> sendNumbered(self, last, 0, 1L << 30))) {
                        if (world.rank() == 0) {
                            box.send(0, 0, 0);
                            box.poll();
                        }
                        world.receive(0, 0, MemorySegment.NULL);
                    }
                }))
                .withMessageContaining("rma.mailbox.overflow is 262144");
    }

    @Case(ranks = 3, windows = false, needs = OWN_JOB)
    void aFailedRankEndsEveryWait(Rig rig) {
        for (Consumer<Mailbox> wait : WAITS_ON_RANK_1) {
            var original = new IOException("rank 1's own failure");
            assertThatExceptionOfType(RankFailedException.class)
                    .isThrownBy(() -> rig.run(world -> {
                        Mailbox box = world.mailbox(IGNORE);
                        if (world.rank() == 1) {
                            rig.pause(world, 5);
                            throw original;
                        }
                        try (box) {
                            wait.accept(box);
                        }
                    }))
                    .havingCause()
                    .isSameAs(original);
        }
    }

    @Case(ranks = 3, windows = false, needs = OWN_JOB)
    void aRankThatLeftEndsEveryWait(Rig rig) {
        for (Consumer<Mailbox> wait : WAITS_ON_RANK_1) {
            rig.run(world -> {
                Mailbox box = world.mailbox(IGNORE);
                if (world.rank() != 1) {
                    assertThatExceptionOfType(RankFailedException.class)
                            .isThrownBy(() -> wait.accept(box))
                            .withMessageContaining("closed the mailbox without entering drain number 1");
                    box.close();
                }
            });
        }
    }

    @Case(ranks = 3, windows = false, needs = OWN_JOB)
    void waitingForCreditFromARankInACollectiveSaysToDrainFirst(Rig rig) {
        assertThatExceptionOfType(RmaException.class)
                .isThrownBy(() -> rig.run(world -> {
                    try (Mailbox box = world.mailbox(IGNORE)) {
                        if (world.rank() == 0) {
                            sendNumbered(box, world.size() - 1, 0, BEYOND_CREDIT);
                        }
                        world.barrier();
                    }
                }))
                .withMessageContainingAll("drain it first", "barrier", "mailbox 1");
    }

    @Case(ranks = 3, windows = false)
    void aCollectiveThatDoesNotNeedTheSenderIsOnlyAWait(Rig rig) {
        rig.run(world -> {
            var counting = new Counting(world);
            try (var part = world.split(world.rank() == 0 ? 0 : 1, 0);
                    Mailbox box = world.mailbox(counting)) {
                if (world.rank() == 0) {
                    sendNumbered(box, 1, 0, BEYOND_CREDIT);
                } else if (world.rank() == 2) {
                    rig.pause(world, 50);
                }
                part.barrier();
            }
            world.barrier();
            assertThat(counting.next[0]).isEqualTo(world.rank() == 1 ? BEYOND_CREDIT : 0);
        });
    }

    @Case(ranks = 3, windows = false, needs = OWN_JOB)
    void anExceptionSurvivesTheDrainOfItsClose(Rig rig) {
        var original = new IOException("rank 1's own failure");
        assertThatExceptionOfType(RmaException.class)
                .isThrownBy(() -> rig.run(world -> {
                    try (Mailbox _ = world.mailbox(IGNORE)) {
                        if (world.rank() == 1) {
                            throw original;
                        }
                        world.barrier();
                    }
                }))
                .withStackTraceContaining(original.getMessage());
    }
}
