package io.rma4j.file;

import static io.rma4j.file.Fixtures.BYTE;
import static io.rma4j.file.Fixtures.data;
import static io.rma4j.file.Fixtures.filled;
import static io.rma4j.file.Fixtures.job;
import static io.rma4j.file.Fixtures.piece;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.datatype.Datatype;
import io.rma4j.file.FileHint.Use;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What parallel files promise on every transport. */
@ParameterizedClass
@ValueSource(strings = {"local", "shm", "tcp"})
class FileScenariosTest {
    private final String transport;
    private Path path;

    FileScenariosTest(String transport) {
        this.transport = transport;
    }

    @BeforeEach
    void namePath(@TempDir Path folder) {
        path = folder.resolve("data");
    }

    @Test
    void shortReadGivesTheTrueCountAndLeavesTheRestAlone() throws IOException {
        Files.write(path, new byte[] {0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
        job(2).transport(transport).run(world -> {
            for (Use use : Use.values()) {
                try (ParallelFile file = ParallelFile.open(world, path, READ, FileHint.aggregateReads(use))) {
                    byte[] bytes = filled(8, -1);
                    long count = file.readAll(8L * world.rank(), MemorySegment.ofArray(bytes));
                    assertThat(count).isEqualTo(world.rank() == 0 ? 8 : 2);
                    assertThat(bytes)
                            .isEqualTo(
                                    world.rank() == 0
                                            ? new byte[] {0, 1, 2, 3, 4, 5, 6, 7}
                                            : new byte[] {8, 9, -1, -1, -1, -1, -1, -1});
                }
            }
        });
    }

    @Test
    void writeLeavesHolesAloneEvenWhenOpenedWriteOnly() throws IOException {
        for (OpenOption[] options : new OpenOption[][] {{READ, WRITE}, {WRITE}}) {
            Files.write(path, filled(12, 9));
            job(2).transport(transport).run(world -> {
                try (ParallelFile file = ParallelFile.open(world, path, options)) {
                    file.setView(2L * world.rank(), piece(1, 4));
                    assertThat(file.writeAll(0, data(3, world.rank() + 1))).isEqualTo(3);
                }
            });
            assertThat(path).hasBinaryContent(new byte[] {1, 9, 2, 9, 1, 9, 2, 9, 1, 9, 2, 9});
        }
    }

    @Test
    void ranksWithNothingToWriteHoldNobodyUp() {
        job(4).transport(transport).run(world -> {
            try (ParallelFile file = ParallelFile.open(world, path, CREATE, WRITE, FileHint.aggregators(3))) {
                boolean idle = world.rank() % 2 == 0;
                file.setView(world.rank() / 2, world.rank() == 0 ? Datatype.contiguous(0, BYTE) : piece(1, 2));
                assertThat(file.writeAll(0, data(idle ? 0 : 3, world.rank()))).isEqualTo(idle ? 0 : 3);
                assertThat(file.writeAll(100, data(0, 0))).isZero();
            }
        });
        assertThat(path).hasBinaryContent(new byte[] {1, 3, 1, 3, 1, 3});
    }

    @Test
    void oneAggregatorsFailureInTheFirstOfTwoRoundsReachesEveryRank() {
        job(3).transport(transport).run(world -> {
            boolean[] diskIsFull = {world.rank() == 1};
            WatchedStorage.Watcher disk = (_, _, _) -> {
                if (diskIsFull[0]) {
                    diskIsFull[0] = false;
                    throw new IOException("No space left on device");
                }
            };
            OpenOption[] options = {CREATE, WRITE, FileHint.aggregators(2), FileHint.bufferSize(3)};
            try (ParallelFile file = ParallelFile.open(world, path, WatchedStorage.opener(disk), options)) {
                file.setView(world.rank(), piece(1, 3));
                assertThatThrownBy(() -> file.writeAll(0, data(4, 7)))
                        .isExactlyInstanceOf(RmaException.class)
                        .hasMessageContainingAll("rank 1", "No space left", path.toString())
                        .hasCauseInstanceOf(IOException.class);
                file.writeAll(0, data(4, world.rank()));
            }
        });
        assertThat(path).hasBinaryContent(new byte[] {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2});
    }

    @Test
    void viewReachesPastFourGibibytes() {
        long gib = 1L << 30;
        job(2).transport(transport).run(world -> {
            try (ParallelFile file =
                    ParallelFile.open(world, path, CREATE, SPARSE, READ, WRITE, FileHint.aggregateWrites(Use.ALWAYS))) {
                file.setView(0, piece(3 * gib, 4 * gib));
                file.writeAll(3 * gib + 5, data(world.rank(), 42));
                assertThat(file.size()).isEqualTo(4_294_967_302L);
                file.setView(0, BYTE);
                MemorySegment back = data(1, 0);
                assertThat(file.read(4_294_967_301L, back)).isOne();
                assertThat(back.get(JAVA_BYTE, 0)).isEqualTo((byte) 42);
            }
        });
    }

    @Test
    void arrayInManyRoundsIsStoredAsPlainNativeBytes() throws IOException {
        int rows = 1024;
        int columns = 999;
        job(3).transport(transport).run(world -> {
            int width = columns / 3;
            try (Arena arena = Arena.ofConfined();
                    ParallelFile file =
                            ParallelFile.open(world, path, CREATE, READ, WRITE, FileHint.aggregateReads(Use.ALWAYS))) {
                MemorySegment mine = arena.allocate(JAVA_INT, (long) rows * width);
                for (int i = 0; i < rows * width; i++) {
                    mine.setAtIndex(JAVA_INT, i, i / width * columns + world.rank() * width + i % width);
                }
                long[] starts = {0, (long) world.rank() * width};
                file.setView(
                        0,
                        Datatype.subarray(
                                new long[] {rows, columns}, new long[] {rows, width}, starts, Datatype.of(JAVA_INT)));
                file.writeAll(0, mine);
                file.sync();
                MemorySegment back = MemorySegment.ofArray(new int[rows * width]);
                file.readAll(0, back);
                assertThat(back.mismatch(mine)).isEqualTo(-1);
            }
        });
        MemorySegment expected =
                MemorySegment.ofArray(IntStream.range(0, rows * columns).toArray());
        assertThat(MemorySegment.ofArray(Files.readAllBytes(path)).mismatch(expected))
                .isEqualTo(-1);
    }

    @Test
    void fileTrafficNeverMeetsTheUsersMessages() {
        List<Byte> received = job(2).transport(transport).call(world -> {
            MemorySegment inbox = data(1, 0);
            var pending = world.receiveAsync(Communicator.ANY_SOURCE, Communicator.ANY_TAG, inbox);
            try (ParallelFile file = ParallelFile.open(world, path, CREATE, WRITE)) {
                file.setView(world.rank(), piece(1, 2));
                file.writeAll(0, data(4, 1));
            }
            world.send(1 - world.rank(), 0, data(1, 77));
            pending.await();
            return inbox.get(JAVA_BYTE, 0);
        });
        assertThat(received).containsExactly((byte) 77, (byte) 77);
    }

    @Test
    void exceptionOnOneRankClosesItsFileWithoutWaitingAndStaysTheCause() {
        IllegalStateException original = new IllegalStateException("the user's own bug");
        assertThatThrownBy(() -> job(3).transport(transport).run(world -> {
                    try (ParallelFile file = ParallelFile.open(world, path, CREATE, WRITE)) {
                        file.setView(world.rank(), piece(1, 3));
                        file.writeAll(0, data(4, 1));
                        if (world.rank() == 1) {
                            throw original;
                        } else if (world.rank() == 0) {
                            file.writeAll(0, data(4, 1));
                        }
                        world.barrier();
                    }
                }))
                .isInstanceOf(RankFailedException.class)
                .hasCauseReference(original);
    }
}
