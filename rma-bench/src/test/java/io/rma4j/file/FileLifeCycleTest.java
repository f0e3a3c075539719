package io.rma4j.file;

import static io.rma4j.file.Fixtures.BYTE;
import static io.rma4j.file.Fixtures.data;
import static io.rma4j.file.Fixtures.filled;
import static io.rma4j.file.Fixtures.job;
import static io.rma4j.file.Fixtures.piece;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.file.storage.ChannelStorage;
import io.rma4j.internal.file.storage.Storage;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opening, resizing and closing a parallel file, and what goes wrong on the way. */
class FileLifeCycleTest {
    private Path path;

    @BeforeEach
    void namePath(@TempDir Path folder) {
        path = folder.resolve("data");
    }

    @Test
    void failureToOpenReachesEveryRankWithItsCause() {
        job(3).run(world -> {
            assertThatThrownBy(() -> ParallelFile.open(world, path, READ))
                    .hasMessageContainingAll("rank 0", path.toString(), "No such file")
                    .hasCauseInstanceOf(NoSuchFileException.class);
            assertThatThrownBy(() -> ParallelFile.open(world, path.getParent())).hasMessageContaining("directory");
            ParallelFile.open(world, path, CREATE_NEW, WRITE).close();
            assertThatThrownBy(() -> ParallelFile.open(world, path, CREATE_NEW, WRITE))
                    .hasCauseInstanceOf(FileAlreadyExistsException.class);
        });
        assertThat(path).exists();
    }

    @Test
    void openThatOneRankIsDeniedTruncatesNothing() throws IOException {
        Files.write(path, filled(5, 9));
        job(3).run(world -> {
            Storage.Opener denied = (name, _) -> {
                throw new AccessDeniedException(name.toString());
            };
            Storage.Opener opener = world.rank() == 2 ? denied : ChannelStorage::open;
            assertThatThrownBy(() -> ParallelFile.open(world, path, opener, WRITE, TRUNCATE_EXISTING))
                    .hasMessageContainingAll("rank 2", "Permission denied")
                    .hasCauseInstanceOf(AccessDeniedException.class);
            assertThat(path).hasSize(5);
            ParallelFile.open(world, path, WRITE, TRUNCATE_EXISTING).close();
            assertThat(path).hasSize(0);
        });
    }

    @Test
    void ranksMustAgreeOnTheFileItsOptionsAndItsHints() throws IOException {
        Path other = Files.createFile(path.resolveSibling("other"));
        job(2).run(world -> {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ParallelFile.open(world, path, FileHint.bufferSize(1 + world.rank())))
                    .withMessageContaining("hints");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ParallelFile.open(world, world.rank() == 0 ? path : other, CREATE, WRITE))
                    .withMessageContaining("different files");
            assertThatThrownBy(() -> ParallelFile.open(world, path, world.rank() == 0 ? WRITE : APPEND))
                    .hasMessageContaining("APPEND");
            assertThatIllegalArgumentException()
                    .isThrownBy(
                            () -> ParallelFile.open(world, path, FileHint.realmSize(8), FileHint.realmsByFileSize()))
                    .withMessageContaining("contradicts");
        });
    }

    @Test
    void hintsRefuseBadValuesByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FileHint.bufferSize(0))
                .withMessageContaining("bufferSize");
        assertThatIllegalArgumentException().isThrownBy(() -> FileHint.aggregators(0));
        assertThatIllegalArgumentException().isThrownBy(() -> FileHint.sieveThreshold(101));
        assertThatIllegalArgumentException().isThrownBy(() -> FileHint.realmSize(-1));
    }

    @Test
    void oneRanksMistakeFailsTheCallEverywhereAndLeavesTheFileUsable() {
        job(2).run(world -> {
            boolean culprit = world.rank() == 1;
            try (ParallelFile file = ParallelFile.open(world, path, CREATE, WRITE)) {
                file.setView(world.rank(), piece(1, 2));
                for (Datatype bad : List.of(piece(2, 1), piece(1, 0), Datatype.vector(2, 1, -1, BYTE))) {
                    assertThatThrownBy(() -> file.setView(0, culprit ? bad : BYTE))
                            .isInstanceOf(culprit ? IllegalArgumentException.class : RmaException.class)
                            .hasMessageContaining(culprit ? "view" : "rank 1");
                }
                assertThatThrownBy(() -> file.writeAll(culprit ? -1 : 0, data(9, 9)))
                        .isInstanceOf(culprit ? IndexOutOfBoundsException.class : RmaException.class);
                assertThatThrownBy(culprit ? file::sync : () -> file.writeAll(0, data(9, 9)))
                        .hasMessageContainingAll("sync", "writeAll");
                assertThatIllegalArgumentException().isThrownBy(() -> file.resize(world.rank()));
                assertThatIndexOutOfBoundsException().isThrownBy(() -> file.write(Long.MAX_VALUE, data(1, 9)));
                assertThatIndexOutOfBoundsException().isThrownBy(() -> file.write(1L << 61, data(1, 9)));
                assertThatIndexOutOfBoundsException().isThrownBy(() -> file.write(0, data(1, 9), piece(2, 2)));
                assertThatIllegalStateException().isThrownBy(() -> file.read(0, data(1, 9)));
                file.writeAll(0, data(2, world.rank()));
            }
        });
        assertThat(path).hasBinaryContent(new byte[] {0, 1, 0, 1});
    }

    @Test
    void offsetsPastTheLimitThrowWhatTheManualSays() throws IOException {
        long past = (1L << 62) + 1;
        job(1).run(world -> {
            try (ParallelFile file = ParallelFile.open(world, path, CREATE, READ, WRITE)) {
                assertThatIndexOutOfBoundsException().isThrownBy(() -> file.read(past, data(1, 0)));
                assertThatIndexOutOfBoundsException().isThrownBy(() -> file.writeAll(past, data(1, 0)));
                assertThatIllegalArgumentException().isThrownBy(() -> file.resize(past));
                assertThatIllegalArgumentException().isThrownBy(() -> file.setView(past, BYTE));
            }
        });
        assertThat(Files.readAllLines(Path.of("../docs/settings.md")))
                .filteredOn(line -> line.startsWith("| File offsets"))
                .singleElement()
                .asString()
                .contains("`IndexOutOfBoundsException` from a read or write", "`IllegalArgumentException` for a size");
    }

    @Test
    void fileCutShortDuringAReadIsAnErrorOnEveryRank() throws IOException {
        Files.write(path, filled(16, 9));
        job(2).run(world -> {
            Storage.Opener shrinking = WatchedStorage.opener((_, _, _) -> Files.write(path, filled(3, 9)));
            try (ParallelFile file = ParallelFile.open(world, path, shrinking, READ)) {
                file.setView(world.rank(), piece(1, 2));
                assertThatThrownBy(() -> file.readAll(0, data(8, 0))).hasMessageContaining("cut short");
            }
        });
    }

    @Test
    void resizeCutsAndExtendsWithZeros() throws IOException {
        Files.write(path, filled(8, 9));
        job(2).run(world -> {
            try (ParallelFile file = ParallelFile.open(world, path, WRITE)) {
                file.resize(2);
                assertThat(file.size()).isEqualTo(2);
                file.resize(4);
            }
        });
        assertThat(path).hasBinaryContent(new byte[] {9, 9, 0, 0});
    }

    @Test
    void interruptClosesNothingAndStaysSet() {
        job(2).run(world -> {
            Thread.currentThread().interrupt();
            try (ParallelFile file = ParallelFile.open(world, path, CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
                file.setView(world.rank(), piece(1, 3));
                file.writeAll(0, data(4, 1));
                file.write(4, data(4, 1));
                file.sync();
                assertThat(file.readAll(0, data(9, 0))).isEqualTo(8);
            }
            assertThat(Thread.interrupted()).isTrue();
        });
        assertThat(path).doesNotExist();
    }

    @Test
    void collectiveCallAfterAnotherRanksCloseThrows() {
        job(2).run(world -> {
            try (ParallelFile file = ParallelFile.open(world, path, CREATE, WRITE)) {
                if (world.rank() == 0) {
                    assertThatThrownBy(file::sync).isInstanceOf(RankFailedException.class);
                    file.write(0, data(1, 5));
                }
            }
            world.barrier();
        });
        assertThat(path).hasBinaryContent(new byte[] {5});
    }

    @Test
    void closingTheWorldClosesFilesLeftOpen() {
        List<Storage> handles = new CopyOnWriteArrayList<>();
        Storage.Opener recording = (name, options) -> {
            Storage handle = ChannelStorage.open(name, options);
            handles.add(handle);
            return handle;
        };
        List<ParallelFile> files = job(2).call(world -> {
            ParallelFile file = ParallelFile.open(world.split(0, 0), path, recording, CREATE, WRITE);
            file.setView(world.rank(), piece(1, 2));
            file.writeAll(0, data(4, 1));
            return file;
        });
        assertThat(handles)
                .hasSize(2)
                .allSatisfy(handle -> assertThatThrownBy(handle::size).isInstanceOf(ClosedChannelException.class));
        for (ParallelFile file : files) {
            assertThatIllegalStateException().isThrownBy(file::size);
            file.close();
        }
    }
}
