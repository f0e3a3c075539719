package io.rma4j.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.rma4j.Communicator;
import io.rma4j.Mailbox;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only the simulator can show of mailboxes: their traffic at scale, and the report of a stuck job. */
class SimulatedMailboxTest {
    private static final Mailbox.Handler IGNORE = (_, _, _, _, _) -> {};

    /** A drain with nothing sent takes one round of counting, which is well within P log P messages. */
    @ParameterizedTest
    @ValueSource(ints = {2, 16, 100, 1024})
    void aRoundOfCountingTakesTwoMessagesForEachRank(int ranks) {
        int drains = 10;
        double perRound = (messages(ranks, drains) - messages(ranks, 0)) / (double) drains;
        assertThat(perRound).isBetween(1.8 * (ranks - 1), 2.2 * (ranks - 1));
    }

    private static long messages(int ranks, int drains) {
        return Simulator.of(ranks)
                .checkRaces(false)
                .predict(world -> {
                    try (Mailbox box = world.mailbox(IGNORE)) {
                        for (int i = 0; i < drains; i++) {
                            box.drain();
                        }
                    }
                })
                .messages();
    }

    @Test
    void aStuckJobsReportNamesTheMailboxAndItsCounts() {
        assertThatExceptionOfType(DeadlockException.class)
                .isThrownBy(() -> Simulator.of(2).seed(1).run(world -> {
                    Mailbox box = world.mailbox(IGNORE);
                    if (world.rank() == 0) {
                        box.send(0, 0, 0);
                        box.send(1, 0, 0);
                        box.drain();
                    } else {
                        world.receive(Communicator.ANY_SOURCE, 0, MemorySegment.NULL);
                    }
                }))
                .withMessageContaining("rank 1 in drain number 1 of mailbox 1, with 2 messages sent and 1 handled");
    }
}
