package io.rma4j.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rma4j.transport.contract.Ranks;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(booleans = {true, false})
class MappedBlocksTest {
    private final boolean nameless;

    @TempDir
    Path folder;

    private Path limit = Path.of("/proc/sys/vm/max_map_count");
    private Store store;

    MappedBlocksTest(boolean nameless) {
        this.nameless = nameless;
    }

    @BeforeEach
    void openStore() throws IOException {
        assumeTrue(!nameless || ProcFiles.credentials() != ProcFiles.UNREACHABLE, "nameless files need /proc");
        store = new Store(
                new Ranks.Context(0, 2, 1, Map.of("rma.shm.dir", folder.toString())).settings(),
                new MappingBudget(limit.toString(), 2));
    }

    private MappedBlocks blocks() {
        return new MappedBlocks(store, store.freshName(), nameless);
    }

    @Test
    void aBlockIsZeroedAlignedPrivateAndOutlivesItsOwner() throws IOException {
        try (MappedBlocks peer = blocks()) {
            MemorySegment view;
            try (MappedBlocks owner = blocks()) {
                MemorySegment block = owner.allocate(300_001);
                assertThat(block.toArray(JAVA_BYTE)).isEqualTo(new byte[300_001]);
                assertThat(block.address() % 4096).isZero();
                BlockName name = owner.blockName();
                Path path = nameless ? Path.of(ProcFiles.path(name.pid(), name.descriptor())) : store.file(name);
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                        .isEqualTo("rw-------");
                view = peer.map(owner.name(), 300_001);
                owner.unlink();
                assertThat(folder).isEmptyDirectory();
                block.set(JAVA_LONG, 8, 42);
            }
            assertThat(view.get(JAVA_LONG, 8)).isEqualTo(42);
        }
    }

    @Test
    void anEmptyBlockCanBeShared() throws IOException {
        try (MappedBlocks owner = blocks();
                MappedBlocks peer = blocks()) {
            assertThat(owner.allocate(0).byteSize()).isZero();
            assertThat(peer.map(owner.name(), 0).byteSize()).isZero();
        }
    }

    @Test
    void aRequestBeyondTheStoreNamesFolderSizesAndTheWayOut() throws IOException {
        try (MappedBlocks blocks = blocks()) {
            assertThatIOException()
                    .isThrownBy(() -> blocks.allocate(3L << 59))
                    .withMessageContainingAll("cannot reserve 1.5 EiB in " + folder, " free)", "rma.shm.dir");
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aPeerCannotNameAnythingButAWholeBlockOfOurs() throws IOException {
        try (MappedBlocks owner = blocks();
                MappedBlocks peer = blocks()) {
            owner.allocate(4096);
            assertThatIOException().isThrownBy(() -> peer.map(owner.name(), 4097));
            assertThatIOException().isThrownBy(() -> peer.map(new byte[] {'.', '.', '/', 'x'}, 1));
            BlockName real = owner.blockName();
            BlockName other = new BlockName(real.space(), real.pid(), real.unique() + 1, real.descriptor());
            assertThatIOException().isThrownBy(() -> peer.map(other.encode(), 1));
            Files.createSymbolicLink(store.file(other), Files.writeString(folder.resolve("notes"), "text"));
            assertThatIOException().isThrownBy(() -> peer.map(other.encode(), 1));
            owner.unlink();
            assertThatIOException().isThrownBy(() -> peer.map(owner.name(), 1));
        }
    }

    @Test
    void interruptsAtAnyMomentBreakNothingAndLeakNoMapping() throws Exception {
        FutureTask<Void> work = new FutureTask<>(() -> {
            for (long i = 0; i < 50; i++) {
                try (MappedBlocks owner = blocks();
                        MappedBlocks peer = blocks()) {
                    owner.allocate(1 << 16).set(JAVA_LONG, 0, i);
                    assertThat(peer.map(owner.name(), 1 << 16).get(JAVA_LONG, 0))
                            .isEqualTo(i);
                }
            }
            return null;
        });
        Thread thread = Thread.ofPlatform().start(work);
        while (!work.isDone()) {
            thread.interrupt();
            LockSupport.parkNanos(10_000);
        }
        work.get();
        Path maps = Path.of("/proc/self/maps");
        assumeTrue(Files.exists(maps), "mappings are listed in /proc");
        assertThat(Files.readString(maps)).doesNotContain(folder.toString());
    }

    @Test
    void mappingStopsWellBeforeTheLimitAndResumesWhenThereIsRoom(@TempDir Path settings) throws IOException {
        assumeTrue(Files.exists(limit), "mappings are counted in /proc");
        long allowed = (MappingBudget.count() + 200) * 8 / 7;
        limit = Files.writeString(settings.resolve("max_map_count"), allowed + "\n");
        openStore();
        try (MappedBlocks owner = blocks()) {
            owner.allocate(4096);
            try (MappedBlocks peer = blocks()) {
                assertThatIOException()
                        .isThrownBy(() -> {
                            for (long i = 0; i < allowed; i++) {
                                peer.map(owner.name(), 4096);
                            }
                        })
                        .withMessageContainingAll("allows " + allowed, "vm.max_map_count");
                assertThat(MappingBudget.count()).isLessThan(allowed);
            }
            assertThat(owner.map(owner.name(), 4096).byteSize()).isEqualTo(4096);
        }
    }

    @Test
    void onlyTheFilesOfDeadJobsAreSwept() throws IOException {
        BlockName live = store.freshName();
        BlockName dead = new BlockName(live.space(), Integer.MAX_VALUE, 1, BlockName.LINKED);
        BlockName foreign = new BlockName(live.space() + 1, Integer.MAX_VALUE, 2, BlockName.LINKED);
        BlockName ancient = new BlockName(live.space() + 1, 1, 3, BlockName.LINKED);
        for (BlockName name : new BlockName[] {live, dead, foreign, ancient}) {
            Files.createFile(store.file(name));
        }
        Files.createFile(folder.resolve(dead.fileName() + BlockName.SOCKET_SUFFIX));
        Files.createFile(folder.resolve("rma4j-notes"));
        Files.setLastModifiedTime(store.file(ancient), FileTime.fromMillis(0));

        openStore();

        assertThat(folder.toFile().list())
                .containsExactlyInAnyOrder(live.fileName(), foreign.fileName(), "rma4j-notes");
    }
}
