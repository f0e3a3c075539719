package io.rma4j.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import io.rma4j.behaviour.MixedSequences;
import io.rma4j.behaviour.Threads;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows whose long transfers go by UCX's puts and gets. */
class UcxWindowsTest {
    private static final Threads UCX = new Threads("ucx-emulated");
    private static final int LONG_WORDS = 9_000;

    /** So much memory is unmapped when it is freed, and a late transfer would crash the JVM. */
    private static final int UNMAPPED_WORDS = 5 << 20;

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "ucx-emulated; 2; 64k; false",
                "ucx-emulated; 3; 64k; true",
                "shm,ucx-emulated; 3; 64k; false",
                "shm,ucx-emulated; 3; 64k; true",
                "ucx-emulated; 2; 0; false",
                "ucx; 2; 64k; false"
            })
    void longAndShortOperationsKeepTheirOrder(String transport, int ranks, String threshold, boolean exposed) {
        new Threads(transport)
                .job(ranks)
                .set("rma.ucx.rdma.threshold", threshold)
                .run(world -> {
                    try (Arena arena = Arena.ofShared();
                            Window window = exposed
                                    ? world.expose(JAVA_LONG, arena.allocate(JAVA_LONG, 2 * LONG_WORDS))
                                    : world.allocate(JAVA_LONG, 2 * LONG_WORDS)) {
                        new MixedSequences(world, window, LONG_WORDS).run(12);
                    }
                });
    }

    @Test
    void anArenaMayCloseOnceNobodyUsesItThoughOthersKeepTheWindowOpen() {
        UCX.job(2).run(world -> {
            Window window;
            try (Arena arena = Arena.ofShared()) {
                window = world.expose(
                        JAVA_LONG, world.rank() == 1 ? arena.allocate(JAVA_LONG, LONG_WORDS) : MemorySegment.NULL);
            }
            assertThat(world.allReduceLong(1, Op.SUM)).isEqualTo(2);
            window.close();
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"closes its arena", "throws in its arena", "throws"})
    void memoryIsNotFreedUnderAStreamOfPuts(String ending) {
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> UCX.job(2).run(world -> {
                    try (Arena arena = Arena.ofShared()) {
                        int words = world.rank() * UNMAPPED_WORDS;
                        Window window = ending.equals("throws")
                                ? world.allocate(JAVA_LONG, words)
                                : world.expose(JAVA_LONG, arena.allocate(JAVA_LONG, words));
                        if (world.rank() == 0) {
                            putForEver(window);
                        }
                        while (window.local().get(JAVA_LONG, 0) == 0) {
                            window.sync();
                        }
                        if (ending.equals("throws in its arena")) {
                            world.abort(1, "it gives up");
                        } else if (ending.equals("throws")) {
                            throw new IllegalStateException("it gives up");
                        }
                    }
                    world.barrier();
                }))
                .satisfies(e -> assertThat(e.rank()).isEqualTo(1));
    }

    private static void putForEver(Window window) {
        MemorySegment data = MemorySegment.ofArray(new long[UNMAPPED_WORDS / 4]).fill((byte) 1);
        window.lock(1, LockMode.SHARED);
        while (true) {
            window.put(1, 0, data);
        }
    }
}
