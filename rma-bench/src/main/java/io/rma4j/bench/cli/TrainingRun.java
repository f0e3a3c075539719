package io.rma4j.bench.cli;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.file.ParallelFile;
import io.rma4j.job.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Uses each common feature once, so that the {@code rma} script can have the JVM cache the classes that ranks load. It
 * runs as the only rank of a launch, and takes the name of a scratch file.
 */
final class TrainingRun {
    private static final int LENGTH = 1 << 14;

    /** Collectives move to shared memory once a communicator has made some. */
    private static final int CALLS = 20;

    private TrainingRun() {}

    public static void main(String[] args) {
        Job.run(Communicator::barrier);
        for (String transport : List.of("shm", "tcp")) {
            Job.inJvm(2).transport(transport).timeout(Duration.ofMinutes(1)).run(world -> {
                try (Arena arena = Arena.ofShared()) {
                    MemorySegment data = arena.allocate(JAVA_LONG, LENGTH);
                    operate(world, world.allocate(JAVA_LONG, 2 * LENGTH), data);
                    operate(world, world.expose(JAVA_LONG, arena.allocate(JAVA_LONG, 2 * LENGTH)), data);
                    communicate(world, data, arena.allocate(JAVA_LONG, LENGTH));
                    writeAndRead(world, Path.of(args[0]), data);
                }
            });
        }
    }

    private static void operate(Communicator world, Window window, MemorySegment data) {
        int other = 1 - world.rank();
        window.fence();
        window.putLong(other, 0, 1);
        window.fence();
        window.post(other);
        window.start(other);
        window.put(other, 0, everyOther(), data);
        window.complete();
        window.await();
        window.lock(other, LockMode.EXCLUSIVE);
        window.put(other, 0, data);
        window.get(other, 0, data);
        window.accumulate(other, 0, data, Op.SUM);
        window.unlock(other);
        window.lockAll();
        window.accumulateDouble(other, 0, window.getDouble(other, 1), Op.SUM);
        var _ = window.compareAndExchangeLong(other, 0, window.getAndAccumulateLong(other, 0, 1, Op.SUM), 0);
        window.putAsync(other, 0, data).await();
        window.flush(other);
        window.unlockAll();
        window.free();
    }

    private static void communicate(Communicator world, MemorySegment data, MemorySegment result) {
        for (int call = 0; call < CALLS; call++) {
            world.barrier();
            var _ = world.allReduceDouble(1, Op.SUM);
            world.allReduce(JAVA_DOUBLE, data, result, Op.SUM);
        }
        world.broadcast(0, data);
        world.allToAll(data, result);
        if (world.rank() == 0) {
            world.send(1, 0, data);
        } else {
            var _ = world.receive(0, 0, result);
        }
    }

    private static void writeAndRead(Communicator world, Path path, MemorySegment data) {
        try (ParallelFile file = ParallelFile.open(world, path, CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
            file.setView(world.rank() * JAVA_LONG.byteSize(), everyOther());
            var _ = file.writeAll(0, data);
            var _ = file.readAll(0, data);
        }
    }

    private static Datatype everyOther() {
        return Datatype.vector(LENGTH, 1, 2, Datatype.of(JAVA_LONG));
    }
}
