package io.rma4j.file;

import static io.rma4j.file.Fixtures.data;
import static io.rma4j.file.Fixtures.piece;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.Communicator;
import io.rma4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** Ranks write alternate bytes at the same time: the last by plain writes of one byte, the others by sieving. */
public final class ContendingWriters {
    private static final int BYTES = 64;

    private ContendingWriters() {}

    public static void main(String[] args) {
        Job.run(world -> write(world, Path.of(args[0])));
    }

    static void write(Communicator world, Path path) {
        boolean plain = world.rank() == world.size() - 1;
        try (ParallelFile file = ParallelFile.open(world, path, CREATE, READ, WRITE)) {
            file.setView(world.rank(), piece(1, world.size()));
            MemorySegment back = data(BYTES, 0);
            for (int round = 1; round <= 100; round++) {
                MemorySegment mine = data(BYTES, round);
                world.barrier();
                for (int i = 0; i < BYTES; i++) {
                    file.write(plain ? i : 0, plain ? mine.asSlice(i, 1) : mine);
                }
                world.barrier();
                if (file.read(0, back) != BYTES || back.mismatch(mine) >= 0) {
                    throw new AssertionError("rank " + world.rank() + " lost a byte in round " + round);
                }
            }
        }
    }
}
