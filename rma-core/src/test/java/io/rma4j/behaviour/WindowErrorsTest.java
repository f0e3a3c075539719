package io.rma4j.behaviour;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.EpochException;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** An Error of the JVM in the middle of a window's call hangs nobody, and is named as the cause if the job ends. */
class WindowErrorsTest {
    @Case(
            windows = false,
            needs = {REAL_THREADS, OWN_JOB})
    void aCallThatOverflowsTheStackLeavesTheWindowUsableOrFailsTheJob(Rig rig) {
        MemorySegment data = zeros(8);
        List<Consumer<Window>> calls = List.of(
                window -> window.get(1, 0, data),
                window -> window.put(1, 0, data),
                window -> window.accumulateLong(1, 0, 1, Op.SUM),
                window -> {
                    window.unlock(1);
                    window.lock(1, EXCLUSIVE);
                });
        for (Consumer<Window> call : calls) {
            Throwable thrown = catchThrowable(() -> rig.run(world -> {
                Window window = world.expose(JAVA_LONG, zeros(8));
                if (world.rank() == 0) {
                    window.lock(1, EXCLUSIVE);
                    // Classes that first load on a full stack would stay unusable for the other tests.
                    call.accept(window);
                    overflow(() -> call.accept(window));
                    if (catchThrowable(() -> window.flush(1)) instanceof EpochException) {
                        window.lock(1, EXCLUSIVE);
                    }
                    window.unlock(1);
                }
                world.barrier();
                window.lock(1, EXCLUSIVE);
                window.accumulateLong(1, 0, 1, Op.SUM);
                window.close();
            }));
            if (thrown != null) {
                assertThat(thrown).hasRootCauseInstanceOf(StackOverflowError.class);
            }
        }
    }

    @Case(
            windows = false,
            needs = {REAL_THREADS, OWN_JOB})
    void theOwnerOfAMappingWhoseFileWasCutShortIsBlamed(Rig rig) throws Exception {
        List<Consumer<Window>> accesses = List.of(
                window -> window.get(1, 0, zeros(STREAMED)),
                window -> window.get(1, 0, zeros(8)),
                window -> window.put(1, 0, filled(STREAMED, 1)));
        Path path = Files.createTempFile("rma4j", ".mapped");
        try (FileChannel file = FileChannel.open(path, READ, WRITE)) {
            for (Consumer<Window> access : accesses) {
                MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 8L * STREAMED, Arena.ofAuto());
                file.truncate(0);
                var blamed = new ConcurrentHashMap<Integer, Integer>();
                assertThatExceptionOfType(RankFailedException.class)
                        .isThrownBy(() -> rig.run(world -> {
                            try {
                                Window window = world.expose(JAVA_LONG, world.rank() == 1 ? mapped : zeros(1));
                                if (world.rank() == 0) {
                                    window.lock(1, EXCLUSIVE);
                                    access.accept(window);
                                    window.unlock(1);
                                }
                                world.barrier();
                            } catch (RankFailedException e) {
                                assertThat(e).hasMessageContaining("InternalError");
                                blamed.put(world.rank(), e.rank());
                                throw e;
                            }
                        }))
                        .withRootCauseInstanceOf(InternalError.class);
                assertThat(blamed.values()).containsExactly(1, 1);
            }
        } finally {
            Files.delete(path);
        }
    }

    /** Makes a call at every level of a recursion, on a small stack, until that overflows. */
    private static void overflow(Runnable call) throws Exception {
        var task = new FutureTask<>(() -> catchThrowable(() -> recurse(call)));
        new Thread(null, task, "small-stack", 128 << 10).start();
        assertThat(Parallel.result(task)).isInstanceOfAny(StackOverflowError.class, RankFailedException.class);
    }

    @SuppressWarnings("InfiniteRecursion") // The stack ends it.
    private static void recurse(Runnable call) {
        call.run();
        recurse(call);
    }
}
