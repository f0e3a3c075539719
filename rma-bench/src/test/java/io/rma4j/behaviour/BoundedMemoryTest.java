package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.at;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.offHeap;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.job.Job;
import io.rma4j.job.Launcher;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However many operations an epoch holds, processes with 64 MiB of heap and of direct memory carry it. */
@Timeout(300)
class BoundedMemoryTest {
    /** Each rank puts and gets this many MiB in one epoch. */
    private static final int BLOCKS = Boolean.getBoolean("full") ? 4_096 : 512;

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void floodsOfSmallAndLargeOperationsFitInSmallProcesses(String transport) throws Exception {
        Launcher launcher = Launcher.of(2, Flood.class)
                .set("rma.transport", transport)
                .jvmFlags("-Xmx64m", "-XX:MaxDirectMemorySize=64m", "-Dfull=" + Boolean.getBoolean("full"));
        assertThat(ProcessesTest.outputOf(launcher).lines())
                .containsExactly("ALLOCATE 10000000 " + BLOCKS, "EXPOSE 10000000 " + BLOCKS);
    }

    static final class Flood {
        private static final int BLOCK = (1 << 20) / Long.BYTES;

        private Flood() {}

        public static void main(String[] arguments) {
            Job.run(world -> {
                for (Memory memory : Memory.values()) {
                    try (Window window = memory == Memory.ALLOCATE
                            ? world.allocate(JAVA_LONG, 2 * BLOCK)
                            : world.expose(JAVA_LONG, offHeap(zeros(2 * BLOCK)))) {
                        long added = addOneByOne(world, window);
                        long last = exchangeBlocks(world, window);
                        if (world.rank() == 0) {
                            System.out.println(memory + " " + added + " " + last);
                        }
                    }
                }
            });
        }

        private static long addOneByOne(Communicator world, Window window) {
            window.fence();
            for (int i = 0; world.rank() == 1 && i < 10_000_000; i++) {
                window.accumulateLong(0, 0, 1, Op.SUM);
            }
            window.fence();
            return local(window, 0);
        }

        private static long exchangeBlocks(Communicator world, Window window) {
            MemorySegment constant = offHeap(counting(BLOCK, 1));
            MemorySegment source = offHeap(constant);
            MemorySegment seen = offHeap(zeros(BLOCK));
            slice(window.local(), BLOCK, BLOCK).copyFrom(constant);
            window.fence();
            for (int block = 1; block <= BLOCKS; block++) {
                source.setAtIndex(JAVA_LONG, BLOCK - 1, block);
                window.put(next(world), 0, source);
                seen.setAtIndex(JAVA_LONG, BLOCK - 1, 0);
                window.get(next(world), BLOCK, seen);
                assertThat(at(seen, BLOCK - 1)).isEqualTo(BLOCK);
            }
            window.fence();
            assertSame(seen, constant);
            assertSame(slice(window.local(), 0, BLOCK), source);
            return local(window, BLOCK - 1);
        }
    }
}
