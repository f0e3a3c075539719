package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.at;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Op;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Accumulates and compare-and-exchange are atomic per element, whatever their size, operation or route. */
class AtomicityTest {
    @Case(ranks = 3)
    void bulkAndScalarAddsLoseNothing(Rig rig) {
        int rounds = rig.roundTrips(10_000);
        rig.run(1_024, (world, window) -> {
            MemorySegment ones = filled(1_024, 1);
            window.lockAll();
            for (int round = 0; round < rounds; round++) {
                if (world.rank() == 1) {
                    window.accumulate(0, 0, ones, Op.SUM);
                } else if (world.rank() == 2) {
                    window.getAndAccumulateLong(0, 0, 1, Op.SUM);
                }
            }
            window.unlockAll();
            world.barrier();
            if (world.rank() == 0) {
                assertThat(local(window, 0)).isEqualTo(2L * rounds);
                assertSame(slice(window.local(), 1, 1_023), filled(1_023, rounds));
            }
        });
    }

    @Case(ranks = {3, 8})
    void everyTicketIsDrawnOnce(Rig rig) {
        int draws = rig.repeats(3_000) / rig.ranks() + 1;
        rig.run(1, (world, window) -> {
            long[] mine = new long[draws];
            window.lockAll();
            world.barrier();
            Arrays.setAll(mine, _ -> window.getAndAccumulateLong(0, 0, 1, Op.SUM));
            window.unlockAll();
            long[] all = new long[draws * world.size()];
            world.allGather(longs(mine), longs(all));
            Arrays.sort(all);
            assertSame(longs(all), counting(all.length, 0));
        });
    }

    @Case(ranks = 3)
    void everyFormOfAddIsAtomicWithEveryOther(Rig rig) {
        int rounds = rig.repeats(150);
        int count = 2_049;
        int slot = count - 1;
        rig.run(count, (world, window) -> {
            MemorySegment ones = filled(count, 1);
            MemorySegment fetched = zeros(count);
            Datatype ends = Datatype.vector(2, 1, slot, Datatype.of(JAVA_LONG));
            window.lockAll();
            world.barrier();
            for (int round = 0; round < rounds; round++) {
                window.accumulate(0, 0, ones, Op.SUM);
                window.accumulateLong(0, slot, 1, Op.SUM);
                window.getAndAccumulate(0, 0, ones, fetched, Op.SUM);
                window.accumulate(0, 0, ends, longs(1, 1), Op.SUM);
                window.putSignal(0, 0, NOTHING, slot, 1, Op.SUM);
                // These change nothing, unless they write back a stale value.
                window.accumulate(0, 0, ones, Op.PRODUCT);
                window.accumulateLong(0, slot, 0, Op.MAX);
                long seen = at(fetched, slot);
                for (long was; (was = window.compareAndExchangeLong(0, slot, seen, seen + 1)) != seen; ) {
                    seen = was;
                }
            }
            window.unlockAll();
            world.barrier();
            if (world.rank() == 0) {
                assertThat(local(window, slot)).isEqualTo(6L * rounds * world.size());
                assertSame(slice(window.local(), 1, count - 2), filled(count - 2, 2L * rounds * world.size()));
            }
        });
    }

    @Case(ranks = 3)
    void anAtomicReadNeverSeesHalfOfAnAtomicWrite(Rig rig) {
        int count = 1_501;
        rig.cramped().run(count, (world, window) -> {
            long[] seen = new long[count];
            MemorySegment mine = filled(count, 0x0101010101010101L * world.rank());
            window.lockAll();
            for (int round = 0; round < rig.repeats(20); round++) {
                window.getAndAccumulate(0, 0, mine, longs(seen), round % 2 == 0 ? Op.REPLACE : Op.NO_OP);
                assertThat(LongStream.of(seen).filter(value -> value != 0x0101010101010101L * (value & 3)))
                        .isEmpty();
            }
            window.unlockAll();
        });
    }

    @Case(ranks = 3)
    void neighbouringBytesDoNotDisturbOneAnother(Rig rig) {
        int rounds = rig.repeats(20_000);
        rig.run(JAVA_BYTE, 4, (world, window) -> {
            window.fence();
            for (int round = 0; round < rounds; round++) {
                window.accumulateByte(0, world.rank(), (byte) 1, Op.SUM);
                window.accumulateByte(0, 3, (byte) 1, Op.SUM);
            }
            window.fence();
            if (world.rank() == 0) {
                assertThat(window.local().toArray(JAVA_BYTE))
                        .containsExactly((byte) rounds, (byte) rounds, (byte) rounds, (byte) (3 * rounds));
            }
        });
    }
}
