package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.job.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The count is of bytes, not of time, and holds whether or not the code has been compiled. */
class BulkAllocationTest {
    private static final int CALLS = 500;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBlockingOperationAllocatesNothingWhicheverOverloadIsCalled(boolean exposed) {
        Job.inJvm(2).timeout(Duration.ofMinutes(1)).run(world -> {
            try (Window window = exposed
                    ? world.expose(JAVA_LONG, Arena.ofAuto().allocate(JAVA_LONG, 64))
                    : world.allocate(JAVA_LONG, 64)) {
                if (world.rank() == 0) {
                    window.lock(1, LockMode.SHARED);
                    List<Runnable> calls = calls(window);
                    for (Runnable call : calls) {
                        // The first calls make what the later ones use again, and now and then the JDK links something.
                        long fewest = Long.MAX_VALUE;
                        for (int round = 0; round < 3; round++) {
                            fewest = Math.min(fewest, allocatedBy(call));
                        }
                        assertThat(fewest / CALLS)
                                .as("bytes for call %d", calls.indexOf(call))
                                .isLessThan(8);
                    }
                }
                world.barrier();
            }
        });
    }

    private static List<Runnable> calls(Window window) {
        long[] longs = new long[8];
        int[] ints = new int[8];
        MemorySegment source = Arena.ofAuto().allocate(JAVA_LONG, 8);
        MemorySegment result = Arena.ofAuto().allocate(JAVA_LONG, 8);
        Datatype column = Datatype.vector(8, 1, 4, Datatype.of(JAVA_LONG));
        return List.of(
                () -> window.put(1, 0, longs),
                () -> window.put(1, 0, ints),
                () -> window.get(1, 0, longs),
                () -> window.accumulate(1, 0, longs, Op.SUM),
                () -> window.put(1, 0, source),
                () -> window.get(1, 0, result),
                () -> window.getAndAccumulate(1, 0, source, result, Op.MAX),
                () -> window.put(1, 0, column, source),
                () -> window.get(1, 0, column, result),
                () -> window.accumulate(1, 0, column, source, Op.SUM),
                () -> window.put(1, longs, source),
                () -> window.putSignal(1, 0, source, 63, 1, Op.SUM));
    }

    private static long allocatedBy(Runnable call) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < CALLS; i++) {
            call.run();
        }
        return threads.getCurrentThreadAllocatedBytes() - before;
    }
}
