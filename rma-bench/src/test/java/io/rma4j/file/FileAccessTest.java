package io.rma4j.file;

import static io.rma4j.file.Fixtures.BYTE;
import static io.rma4j.file.Fixtures.data;
import static io.rma4j.file.Fixtures.filled;
import static io.rma4j.file.Fixtures.job;
import static io.rma4j.file.Fixtures.piece;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.datatype.Datatype;
import io.rma4j.file.FileHint.Use;
import io.rma4j.internal.file.storage.Storage;
import io.rma4j.job.Launcher;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which rank touches which part of the file, and what that does to other writers. */
class FileAccessTest {
    private Path path;

    @BeforeEach
    void namePath(@TempDir Path folder) {
        path = folder.resolve("data");
    }

    @Test
    void interleavedPiecesBecomeOneAccessByOneRankOfTheHost() {
        assertThat(writes(WatchedStorage::opener, 4, piece(4, 8))).containsExactly("[write 0+48]", "[]");
    }

    @Test
    void askedForAggregatorsShareTheRange() {
        assertThat(writes(WatchedStorage::opener, 4, piece(4, 8), FileHint.aggregators(9), FileHint.bufferSize(16)))
                .containsExactly("[write 0+16, write 16+8]", "[write 24+16, write 40+8]");
    }

    @Test
    void rangesThatDoNotInterleaveSkipAggregation() {
        assertThat(writes(WatchedStorage::opener, 24, BYTE)).containsExactly("[write 0+24]", "[write 24+24]");
    }

    @Test
    void onOneHostDenseReadsAreSievedSideBySideAndSparseOnesAggregated() throws IOException {
        Files.write(path, new byte[100]);
        assertThat(reads(piece(4, 8))).containsExactly("[read 0+20]", "[read 4+20]");
        assertThat(reads(piece(4, 40))).containsExactly("[read 0+88]", "[]");
        assertThat(reads(piece(4, 8), FileHint.aggregators(1))).containsExactly("[read 0+24]", "[]");
    }

    @Test
    void holesAreSievedUnlessTooSparseOrForbiddenOrLocksAreMissing() {
        Datatype view = piece(12, 100);
        assertThat(writes(WatchedStorage::opener, 12, view, FileHint.sieveThreshold(38)))
                .containsExactly("[read 0+124, write 0+124]", "[]");
        List<String> each = List.of("[write 0+24, write 100+24]", "[]");
        assertThat(writes(WatchedStorage::opener, 12, view, FileHint.sieveThreshold(39)))
                .isEqualTo(each);
        assertThat(writes(WatchedStorage::opener, 12, view, FileHint.sieveWrites(Use.NEVER)))
                .isEqualTo(each);
        assertThat(writes(WatchedStorage::withoutLocks, 12, view)).isEqualTo(each);
    }

    @Test
    void sievingNeverUndoesAnotherRanksWrites() {
        job(3).run(world -> ContendingWriters.write(world, path));
    }

    @Test
    void sievingNeverUndoesWritesOfAnotherProcess() throws IOException, InterruptedException {
        var errors = new ByteArrayOutputStream();
        int status = Launcher.of(2, ContendingWriters.class)
                .arguments(path.toString())
                .jvmFlags("-XX:TieredStopAtLevel=1")
                .errors(errors)
                .run();
        assertThat(status).as(() -> errors.toString(UTF_8)).isZero();
    }

    @Test
    void readOnlyViewMayOverlapItself() throws IOException {
        Files.write(path, new byte[] {0, 1, 2, 3, 4, 5, 6});
        job(2).run(world -> {
            try (ParallelFile file = ParallelFile.open(world, path, FileHint.aggregateReads(Use.ALWAYS))) {
                file.setView(0, world.rank() == 0 ? piece(3, 2) : piece(1, 2));
                byte[] bytes = filled(11, -1);
                assertThat(file.readAll(0, MemorySegment.ofArray(bytes))).isEqualTo(world.rank() == 0 ? 10 : 4);
                assertThat(bytes)
                        .startsWith(
                                world.rank() == 0
                                        ? new byte[] {0, 1, 2, 2, 3, 4, 4, 5, 6, 6, -1}
                                        : new byte[] {0, 2, 4, 6, -1});
            }
        });
    }

    /** Has two ranks read 12 bytes each, through views 4 apart, and returns each one's accesses. */
    private List<String> reads(Datatype view, OpenOption... hints) {
        return job(2).call(world -> {
            List<String> log = new ArrayList<>();
            var opener = WatchedStorage.opener((access, at, length) -> log.add(access + " " + at + "+" + length));
            try (ParallelFile file = ParallelFile.open(world, path, opener, hints)) {
                file.setView(4L * world.rank(), view);
                file.readAll(0, data(12, 1));
            }
            return log.toString();
        });
    }

    /** Has two ranks write 24 bytes each, through views {@code shift} apart, and returns each one's accesses. */
    private List<String> writes(
            Function<WatchedStorage.Watcher, Storage.Opener> storage, int shift, Datatype view, OpenOption... hints) {
        OpenOption[] options =
                Stream.concat(Stream.of(CREATE, WRITE), Stream.of(hints)).toArray(OpenOption[]::new);
        return job(2).call(world -> {
            List<String> log = new ArrayList<>();
            Storage.Opener opener = storage.apply((access, at, length) -> log.add(access + " " + at + "+" + length));
            try (ParallelFile file = ParallelFile.open(world, path, opener, options)) {
                file.setView((long) shift * world.rank(), view);
                file.writeAll(0, data(24, 1));
            }
            return log.toString();
        });
    }
}
