package io.rma4j.transport.netty;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Window;
import io.rma4j.job.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Puts and gets that are long enough to land in place, before their frames are whole. */
class LongTransfersTest {
    private static final int WORDS = 400_000;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theyKeepTheirOrderAmongScalarsWhateverTheMemory(boolean heapWindow) {
        Job.inJvm(2).transport("tcp").timeout(Duration.ofMinutes(2)).run(world -> {
            try (Arena confined = Arena.ofConfined()) {
                Window window = world.expose(JAVA_LONG, memory(heapWindow, Arena.ofAuto()));
                window.lockAll();
                exercise(window, 1 - world.rank(), memory(true, confined), memory(false, confined));
                window.unlockAll();
                window.free();
            }
        });
    }

    private static MemorySegment memory(boolean heap, Arena arena) {
        return heap ? MemorySegment.ofArray(new long[WORDS]) : arena.allocate(JAVA_LONG, WORDS);
    }

    private static void exercise(Window window, int target, MemorySegment heap, MemorySegment confined) {
        Random random = new Random(target);
        MemorySegment words = MemorySegment.ofArray(random.longs(WORDS).toArray());
        MemorySegment model = MemorySegment.ofArray(new long[WORDS]);
        for (int round = 0; round < 24; round++) {
            int length = 1 + random.nextInt(WORDS >> round % 3);
            int index = random.nextInt(WORDS - length + 1);
            MemorySegment source = (random.nextInt(4) == 0 ? heap : confined).asSlice(0, 8L * length);
            source.copyFrom(words.asSlice(8L * random.nextInt(WORDS - length + 1), 8L * length));
            int earlier = index + random.nextInt(length);
            int later = index + random.nextInt(length);
            window.putLong(target, earlier, -1);
            window.put(target, index, source);
            window.putLong(target, later, round);
            window.flush(target);
            model.asSlice(8L * index).copyFrom(source).setAtIndex(JAVA_LONG, later - index, round);

            MemorySegment result = random.nextBoolean() ? heap : confined;
            window.get(target, 0, result.fill((byte) 1));
            window.flush(target);
            assertThat(result.mismatch(model))
                    .as("first wrong byte of round %d", round)
                    .isEqualTo(-1);
        }
    }
}
