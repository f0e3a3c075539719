package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What shows only in a job that uses shared memory within its hosts and TCP between them. */
class MixedTransportsTest {
    @Test
    void aRankThatComputesForLongerThanThePeerTimeoutIsNotSilent() {
        Threads.MIXED.job(3).set("rma.peer.timeout", "2s").run(world -> {
            world.barrier();
            Thread.sleep(world.rank() == 2 ? 3_000 : 0);
            assertThat(world.allReduceLong(1, Op.SUM)).isEqualTo(3);
        });
    }

    @Test
    void ranksOfOneHostShareMemoryAndOthersDoNot() {
        Threads.MIXED.job(5).run(world -> {
            try (Communicator host = world.splitByHost();
                    Window window = world.allocate(JAVA_LONG, 1)) {
                MemorySegment members = zeros(host.size());
                host.allGather(longs(world.rank()), members);
                long[] expected = world.rank() == 2 ? new long[] {2} : new long[] {0, 1, 3, 4};
                assertLongs(members, expected);
                assertThat(LongStream.range(0, 5)
                                .filter(rank -> window.mapped((int) rank).isPresent())
                                .toArray())
                        .isEqualTo(expected);
            }
        });
    }
}
