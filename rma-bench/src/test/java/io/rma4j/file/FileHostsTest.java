package io.rma4j.file;

import static io.rma4j.file.Fixtures.data;
import static io.rma4j.file.Fixtures.filled;
import static io.rma4j.file.Fixtures.job;
import static io.rma4j.file.Fixtures.piece;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.internal.file.storage.ChannelStorage;
import io.rma4j.internal.file.storage.Storage;
import io.rma4j.job.InJvm;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parallel files whose ranks are on different hosts. Ranks 0 and 1 share one, and rank 2 has another. */
class FileHostsTest {
    private static final FileTime LONG_AGO = FileTime.fromMillis(1_500_000_000_000L);

    private Path path;
    private Path other;

    @BeforeEach
    void namePaths(@TempDir Path folder) {
        path = folder.resolve("data");
        other = folder.resolve("other");
    }

    private static InJvm twoHosts() {
        return job(3).set("rma.host", "a,a,b");
    }

    /** The second host finds another file under the name. */
    private Path localPath(Communicator world) {
        return world.rank() < 2 ? path : other;
    }

    private void makeBoth(byte[] first, byte[] second) throws IOException {
        Files.setLastModifiedTime(Files.write(path, first), LONG_AGO);
        Files.setLastModifiedTime(Files.write(other, second), LONG_AGO);
    }

    private interface Interceptor {
        Object call(String method, Object[] arguments, Storage file) throws IOException;
    }

    /** Opens real files. A call for which the interceptor returns null goes on to the file. */
    private static Storage.Opener intercepted(Interceptor interceptor) {
        return (name, options) -> {
            Storage file = ChannelStorage.open(name, options);
            return (Storage) Proxy.newProxyInstance(
                    Storage.class.getClassLoader(), new Class<?>[] {Storage.class}, (_, method, arguments) -> {
                        Object result = interceptor.call(method.getName(), arguments, file);
                        try {
                            return result != null ? result : method.invoke(file, arguments);
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
        };
    }

    private static Storage.Opener asOwner(boolean owner) {
        return intercepted((method, _, _) -> {
            if (!owner && method.equals("setModified")) {
                throw new AccessDeniedException("not the owner");
            }
            return null;
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFileThatDiffersBetweenHostsIsRefusedEverywhereAndLeftAsItWas(boolean owner) throws IOException {
        makeBoth(filled(5, 9), filled(5, 9));
        twoHosts()
                .run(world -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> ParallelFile.open(
                                world, localPath(world), asOwner(owner), CREATE, WRITE, TRUNCATE_EXISTING))
                        .withMessageContainingAll("ranks 0 and 2", "different files", "all hosts share"));
        assertThat(path).hasBinaryContent(filled(5, 9));
        assertThat(Files.getLastModifiedTime(path)).isEqualTo(LONG_AGO);
    }

    @Test
    void aFileThatOnlyTheFirstHostHasIsExplained() {
        twoHosts()
                .run(world -> assertThatThrownBy(() -> ParallelFile.open(world, localPath(world), CREATE, WRITE))
                        .hasMessageContainingAll("rank 2", "rank 0 has opened it", "all hosts share")
                        .hasCauseInstanceOf(NoSuchFileException.class));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void differentPathsForOneFileWorkAndItsTimeIsKept(boolean owner) throws IOException {
        Files.setLastModifiedTime(Files.write(path, filled(3, 9)), LONG_AGO);
        Files.createLink(other, path);
        twoHosts().run(world -> {
            try (ParallelFile file = ParallelFile.open(world, localPath(world), asOwner(owner), WRITE)) {
                assertThat(Files.getLastModifiedTime(path)).isEqualTo(LONG_AGO);
                file.writeAll(world.rank(), data(1, world.rank()));
            }
        });
        assertThat(path).hasBinaryContent(new byte[] {0, 1, 2});
    }

    @Test
    void aFileThatAnotherProgramKeepsWritingOpens() throws IOException {
        Files.createFile(path);
        AtomicReference<FileTime> time = new AtomicReference<>(LONG_AGO);
        Storage.Opener busy = intercepted((method, _, _) -> {
            if (method.equals("refresh")) {
                Files.setLastModifiedTime(path, time.updateAndGet(last -> FileTime.fromMillis(last.toMillis() + 9)));
            }
            return null;
        });
        twoHosts().run(world -> {
            for (OpenOption option : List.of(READ, WRITE)) {
                try (ParallelFile file = ParallelFile.open(world, path, busy, option)) {
                    assertThat(file.size()).isZero();
                }
            }
        });
    }

    @Test
    void copiesMayBeReadOnlyIfTheyAreExact() throws IOException {
        byte[] content = filled(600_000, 7);
        makeBoth(content, content);
        twoHosts().run(world -> {
            try (ParallelFile file = ParallelFile.open(world, localPath(world), READ)) {
                assertThat(file.readAll(0, data(700_000, 0))).isEqualTo(600_000);
            }
        });
        byte[] changed = content.clone();
        changed[550_000]++;
        for (byte[] copy : List.of(changed, Arrays.copyOf(content, 599_999))) {
            makeBoth(content, copy);
            twoHosts()
                    .run(world -> assertThatIllegalArgumentException()
                            .isThrownBy(() -> ParallelFile.open(world, localPath(world), READ))
                            .withMessageContaining("different files"));
        }
    }

    /** Runs interleaved writes of four pieces a rank, and returns the lengths that reached the file. */
    private List<Long> lengthsWritten(InJvm job, boolean collective, long spacing, OpenOption hint) {
        List<Long> lengths = new CopyOnWriteArrayList<>();
        Storage.Opener watched = WatchedStorage.opener((access, _, length) -> {
            if (access.equals("write")) {
                lengths.add(length);
            }
        });
        job.run(world -> {
            try (ParallelFile file = ParallelFile.open(world, path, watched, CREATE, WRITE, hint)) {
                file.setView(spacing * world.rank(), piece(1, 6));
                var _ = collective ? file.writeAll(0, data(4, 1)) : file.write(0, data(4, 1));
            }
        });
        return lengths;
    }

    @Test
    void betweenHostsOnlyTheSoleWriterOfARangeFillsItsHoles() {
        FileHint automatic = FileHint.sieveWrites(FileHint.Use.AUTOMATIC);
        FileHint apart = FileHint.aggregateWrites(FileHint.Use.NEVER);
        assertThat(lengthsWritten(twoHosts(), false, 2, automatic)).hasSize(12).containsOnly(1L);
        assertThat(lengthsWritten(twoHosts(), true, 2, apart)).hasSize(12).containsOnly(1L);

        assertThat(lengthsWritten(twoHosts(), true, 2, automatic)).containsOnly(11L);
        assertThat(lengthsWritten(twoHosts(), true, 100, automatic)).containsExactly(19L, 19L, 19L);
        assertThat(lengthsWritten(twoHosts(), false, 2, FileHint.sieveWrites(FileHint.Use.ALWAYS)))
                .containsExactly(19L, 19L, 19L);
        assertThat(lengthsWritten(job(3), false, 2, automatic)).containsExactly(19L, 19L, 19L);
    }

    @Test
    void whereLocksHoldNobodyBackNoWriteIsLost() throws IOException {
        int rows = 40;
        int rounds = 30;
        Storage.Opener uselessLocks = intercepted((method, arguments, _) -> {
            if (!method.equals("locked")) {
                return null;
            }
            ((Storage.Update) arguments[2]).run();
            return true;
        });
        // In each row of eight bytes, a rank writes one collectively while a second thread writes its neighbour.
        twoHosts().run(world -> {
            try (ParallelFile file = ParallelFile.open(world, path, uselessLocks, CREATE, WRITE)) {
                file.setView(2L * world.rank(), piece(2, 8));
                for (long round = 0; round < rounds; round++) {
                    long start = 4L * rows * round;
                    Thread second = Thread.ofPlatform().start(() -> {
                        file.write(start + 2L * rows, data(2 * rows, 1));
                        if (world.rank() == 2) {
                            for (int row = 0; row < rows; row++) {
                                file.write(start + 2L * row, data(2, 1));
                            }
                        }
                    });
                    file.writeAll(start, data(world.rank() == 2 ? 0 : 2 * rows, 1));
                    second.join();
                }
            }
        });
        byte[] written = Files.readAllBytes(path);
        assertThat(written).hasSize(16 * rows * rounds - 2);
        for (int at = 0; at < written.length; at++) {
            assertThat(written[at]).as("byte %d", at).isEqualTo((byte) (at % 8 < 6 ? 1 : 0));
        }
    }

    /** Answers reads and sizes from what the file held when it was last refreshed, as an NFS client may. */
    private Storage.Opener caching() {
        AtomicReference<byte[]> cache = new AtomicReference<>(new byte[0]);
        return intercepted((method, arguments, _) -> switch (method) {
            case "refresh" -> {
                cache.set(Files.readAllBytes(path));
                yield null;
            }
            case "size" -> (long) cache.get().length;
            case "read" -> {
                MemorySegment rest = MemorySegment.ofArray(cache.get()).asSlice((long) arguments[0]);
                MemorySegment into = (MemorySegment) arguments[1];
                long count = Math.min(rest.byteSize(), into.byteSize());
                into.copyFrom(rest.asSlice(0, count));
                yield count;
            }
            default -> null;
        });
    }

    @Test
    void syncResizeAndTruncationReachAHostThatCaches() throws IOException {
        Files.write(path, filled(9, 9));
        twoHosts().run(world -> {
            Storage.Opener opener = world.rank() == 2 ? caching() : ChannelStorage::open;
            try (ParallelFile file = ParallelFile.open(world, path, opener, READ, WRITE, TRUNCATE_EXISTING)) {
                assertThat(file.size()).isZero();
                world.barrier();
                file.write(world.rank(), data(1, world.rank() + 1));
                file.sync();
                byte[] read = new byte[3];
                assertThat(file.read(0, MemorySegment.ofArray(read))).isEqualTo(3);
                assertThat(read).containsExactly(1, 2, 3);
                file.resize(7);
                assertThat(file.size()).isEqualTo(7);
            }
        });
    }

    @Test
    void aFileThatWasRenamedCanStillBeSynced() {
        twoHosts().run(world -> {
            try (ParallelFile file = ParallelFile.open(world, path, CREATE, WRITE)) {
                if (world.rank() == 0) {
                    Files.move(path, other);
                }
                file.writeAll(world.rank(), data(1, 4));
                file.sync();
            }
        });
        assertThat(other).hasBinaryContent(filled(3, 4));
    }
}
