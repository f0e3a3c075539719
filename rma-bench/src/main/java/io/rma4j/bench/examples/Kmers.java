package io.rma4j.bench.examples;

import io.rma4j.Communicator;
import io.rma4j.Op;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;

/**
 * One rank's reads of a generated genome, and its part of a table that counts their k-mers. A k-mer is a run of 31
 * bases, which at two bits each fit a long.
 */
final class Kmers {
    private static final int K = 31;
    private static final int READ_LENGTH = 150;
    private static final int COVERAGE = 50;

    private final Communicator world;
    private final byte[] genome;

    /** Where in the genome each of this rank's reads begins. */
    private final int[] reads;

    /** Open addressing, never more than half full. A slot is a k-mer and then its count, which is 0 while it is free. */
    private final long[] table;

    Kmers(Communicator world, int genomeLength) {
        this.world = world;
        this.genome = new byte[genomeLength];
        new SplittableRandom(0).nextBytes(genome);
        int count = Math.ceilDiv(genomeLength, READ_LENGTH * world.size()) * COVERAGE;
        this.reads = new SplittableRandom(1 + world.rank())
                .ints(count, 0, genomeLength - READ_LENGTH + 1)
                .toArray();
        this.table = new long[2 * 4 * Integer.highestOneBit(genomeLength / world.size() + READ_LENGTH)];
    }

    /** Returns the number of reads, which is the same at every rank. */
    int reads() {
        return reads.length;
    }

    /** Gives each k-mer of the reads from {@code from} up to {@code to} to an action. */
    void forEach(int from, int to, LongConsumer action) {
        for (int read = from; read < to; read++) {
            long kmer = 0;
            for (int i = 0; i < READ_LENGTH; i++) {
                kmer = (kmer << 2 | (genome[reads[read] + i] & 3)) & ((1L << (2 * K)) - 1);
                if (i >= K - 1) {
                    action.accept(kmer);
                }
            }
        }
    }

    int owner(long kmer) {
        return (int) (((hash(kmer) >>> 32) * world.size()) >>> 32);
    }

    /** Counts a k-mer that this rank owns. */
    void add(long kmer) {
        int slot = 2 * (int) hash(kmer) & (table.length - 1);
        while (table[slot + 1] != 0 && table[slot] != kmer) {
            slot = (slot + 2) & (table.length - 1);
        }
        table[slot] = kmer;
        table[slot + 1]++;
    }

    private static long hash(long kmer) {
        long mixed = (kmer ^ kmer >>> 31) * 0x9e3779b97f4a7c15L;
        return mixed ^ mixed >>> 32;
    }

    /** Runs a count, checks the table against the reads by a checksum, and prints the rate. */
    void measure(Runnable counting) {
        world.barrier();
        long start = System.nanoTime();
        counting.run();
        long nanos = System.nanoTime() - start;
        long[] checksum = {0};
        forEach(0, reads.length, kmer -> checksum[0] += hash(kmer));
        long distinct = 0;
        for (int slot = 0; slot < table.length; slot += 2) {
            if (table[slot + 1] != 0 && owner(table[slot]) == world.rank()) {
                checksum[0] -= hash(table[slot]) * table[slot + 1];
                distinct++;
            }
        }
        if (world.allReduceLong(checksum[0], Op.SUM) != 0) {
            throw new IllegalStateException("the table's counts are not those of the reads");
        }
        distinct = world.allReduceLong(distinct, Op.SUM);
        long total = (long) reads.length * (READ_LENGTH - K + 1) * world.size();
        if (world.rank() == 0) {
            System.out.printf(
                    Locale.ROOT,
                    "OK: %d k-mers, %d distinct, %.1f million per second%n",
                    total,
                    distinct,
                    1e3 * (double) total / (double) nanos);
        }
    }
}
