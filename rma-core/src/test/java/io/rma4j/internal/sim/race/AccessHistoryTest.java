package io.rma4j.internal.sim.race;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.Footprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class AccessHistoryTest {
    private static final AccessType[] KINDS = {
        AccessType.PUT, AccessType.GET, AccessType.ACCUMULATE, AccessType.ATOMIC_GET
    };

    private static MemoryAccess access(
            AccessStream stream, AccessType kind, long from, long size, long number, VectorClock clock) {
        if (kind.writes) {
            stream.lastWrite = number;
        } else {
            stream.lastRead = number;
        }
        return new MemoryAccess(
                stream,
                kind,
                new Footprint(from, null, size),
                null,
                CallSite.UNKNOWN,
                number,
                new CallStart(clock, number - 1));
    }

    private static boolean overlap(Footprint one, Footprint other) {
        return one.lowest() < other.highest() && other.lowest() < one.highest();
    }

    @Test
    void findsTheSameFirstRaceAsAListThatForgetsNothing() {
        int longestRun = 0;
        for (int seed = 0; seed < 2_000; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            AccessStream[] streams = {new AccessStream(0, 0, 0), new AccessStream(1, 1, 0), new AccessStream(2, 2, 0)};
            VectorClock[] clocks = new VectorClock[streams.length];
            Arrays.fill(clocks, VectorClock.EMPTY);
            AccessHistory history = new AccessHistory();
            List<MemoryAccess> all = new ArrayList<>();
            for (boolean raced = false; !raced; ) {
                for (int syncs = random.nextInt(24); syncs > 0; syncs--) {
                    int rank = random.nextInt(streams.length);
                    clocks[rank] = streams[rank].completeAll(clocks[rank].join(clocks[random.nextInt(streams.length)]));
                }
                int rank = random.nextInt(streams.length);
                AccessType kind = KINDS[random.nextInt(KINDS.length)];
                MemoryAccess next = access(
                        streams[rank], kind, random.nextInt(24), random.nextInt(1, 9), all.size() + 1L, clocks[rank]);
                raced = all.stream().anyMatch(old -> overlap(old.footprint, next.footprint) && next.racesWith(old));

                assertThat(history.add(next, next.footprint.lowest(), next.footprint.highest()) != null)
                        .as("seed %d, access %d", seed, next.number)
                        .isEqualTo(raced);
                all.add(next);
            }
            longestRun = Math.max(longestRun, all.size());
        }
        assertThat(longestRun).isGreaterThan(50);
    }

    @Test
    void repeatedAccessesTakeNoMoreRoom() {
        AccessStream[] streams = {new AccessStream(0, 0, 0), new AccessStream(1, 1, 0)};
        AccessHistory history = new AccessHistory();
        for (int number = 1; number <= 10_000; number++) {
            AccessType kind = number % 4 < 2 ? AccessType.ACCUMULATE : AccessType.ATOMIC_GET;
            assertThat(history.add(access(streams[number % 2], kind, 0, 8, number, VectorClock.EMPTY), 0, 8))
                    .isNull();
        }
        assertThat(history.entries()).isEqualTo(4);
    }
}
