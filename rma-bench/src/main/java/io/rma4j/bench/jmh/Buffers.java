package io.rma4j.bench.jmh;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * The origin's buffer. Heap, native and mapped segments take turns during warm-up, since sharing a call site can spoil
 * its compilation; the measurement then uses the native one.
 */
@State(Scope.Thread)
public class Buffers {
    @Param({"8", "64", "512", "4096", "32768", "262144", "1048576"})
    public int bytes;

    private final Arena arena = Arena.ofShared();
    private MemorySegment[] kinds = {};
    private int inUse;
    private int turn;

    @Setup
    public void allocate() throws IOException {
        try (var file = FileChannel.open(
                Files.createTempFile("rma-bench", ".bin"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            kinds = new MemorySegment[] {
                arena.allocate(bytes, 4_096),
                MemorySegment.ofArray(new long[bytes / Long.BYTES]),
                file.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena)
            };
        }
        Stream.of(kinds).forEach(kind -> kind.fill((byte) 1));
    }

    @Setup(Level.Iteration)
    public void choose(IterationParams iteration) {
        inUse = iteration.getType() == IterationType.WARMUP ? kinds.length : 1;
    }

    MemorySegment next() {
        turn = turn + 1 < inUse ? turn + 1 : 0;
        return kinds[turn];
    }

    @TearDown
    public void release() {
        arena.close();
    }
}
