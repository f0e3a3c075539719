package io.rma4j.bench.file;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.bench.report.Measures;
import io.rma4j.datatype.Datatype;
import io.rma4j.file.ParallelFile;
import io.rma4j.job.Job;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Shows that a collective write and read need no more memory for more pieces. It writes a new file through interleaved
 * views, reads it back, checks it, and prints the peak resident memory beyond the data. Peaks never fall, so a process
 * measures one size. It needs Linux.
 *
 * @param lengths the lengths in bytes of a rank's pieces, which repeat; the ranks take turns
 */
public record FileMemory(Communicator world, List<Long> lengths) {
    private static final double MIB = 1 << 20;

    /** Takes a path, the number of pieces of all ranks together, and {@code even} or {@code uneven}. */
    public static void main(String[] args) {
        if (args.length != 3 || !args[1].matches("[1-9]\\d{0,11}") || !args[2].matches("(un)?even")) {
            throw new IllegalArgumentException("usage: FileMemory NEW_FILE PIECES (even | uneven)");
        }
        // No two neighbours among the uneven pieces are alike, so the library cannot list them as one run.
        List<Long> lengths = args[2].equals("even") ? List.of(2L) : List.of(1L, 3L);
        Job.run(world -> new FileMemory(world, lengths).measure(Path.of(args[0]), Long.parseLong(args[1])));
    }

    private void measure(Path path, long pieces) throws IOException {
        long share = lengths.stream().mapToLong(Long::longValue).sum();
        long periods = Math.ceilDiv(pieces, (long) world.size() * lengths.size());
        try (Arena arena = Arena.ofConfined();
                ParallelFile file = ParallelFile.open(world, path, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE)) {
            MemorySegment data = arena.allocate(periods * share);
            for (long i = 0; i < data.byteSize(); i++) {
                data.set(JAVA_BYTE, i, valueAt(i));
            }
            file.setView(0, view(share));
            long start = System.nanoTime();
            file.writeAll(0, data);
            long written = System.nanoTime();
            file.readAll(0, data.fill((byte) -1));
            long read = System.nanoTime();
            for (long i = 0; i < data.byteSize(); i++) {
                if (data.get(JAVA_BYTE, i) != valueAt(i)) {
                    throw new IllegalStateException("byte " + i + " of rank " + world.rank() + " came back wrong");
                }
            }
            double beyond = world.allReduceDouble(Measures.peakMebibytes() - data.byteSize() / MIB, Op.MAX);
            if (world.rank() == 0) {
                System.out.printf(
                        Locale.ROOT,
                        "%,d pieces: data %.0f MiB a rank, peak beyond it %.0f MiB, write %.2f s, read %.2f s%n",
                        periods * world.size() * lengths.size(),
                        data.byteSize() / MIB,
                        beyond,
                        (written - start) / 1e9,
                        (read - written) / 1e9);
            }
        }
    }

    private Datatype view(long share) {
        long[] offsets = new long[lengths.size()];
        long turn = 0;
        for (int i = 0; i < lengths.size(); i++) {
            offsets[i] = turn + world.rank() * lengths.get(i);
            turn += world.size() * lengths.get(i);
        }
        return Datatype.indexed(lengths.stream().mapToLong(Long::longValue).toArray(), offsets, Datatype.of(JAVA_BYTE))
                .resized(0, share * world.size());
    }

    private byte valueAt(long position) {
        return (byte) ((position + 100L * world.rank()) % 251);
    }
}
