package io.rma4j.bench.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.util.SplittableRandom;

/**
 * Counts keys in a hash table that is spread over all ranks, with open addressing and no lock. A rank claims a slot by
 * compare-and-exchange, and counts by accumulate.
 *
 * @param keys how many keys there are; every rank adds to every one of them, in an order of its own
 */
public record HashTable(int keys) implements RankBody {
    private static final long EMPTY = 0;

    public static void main(String[] args) {
        Job.run(new HashTable(2_000));
    }

    @Override
    public void accept(Communicator world) {
        long slotsPerRank = 2L * keys / world.size() + 1;
        try (Window window = world.allocate(JAVA_LONG, 2 * slotsPerRank)) {
            var table = new Table(window, slotsPerRank, slotsPerRank * world.size());
            window.lockAll();
            for (int i = 0; i < keys; i++) {
                long key = 1 + (i + 7L * world.rank()) % keys;
                table.add(key, key);
            }
            window.flushAll();
            world.barrier();

            // Each rank looks up a share of the keys, and as many that nobody added.
            for (long key = 1L + world.rank(); key <= 2L * keys; key += world.size()) {
                long expected = key <= keys ? key * world.size() : 0;
                long found = table.count(key);
                if (found != expected) {
                    throw new IllegalStateException("key " + key + " has the count " + found + ", not " + expected);
                }
            }
            window.unlockAll();
        }
        world.barrier();
        if (world.rank() == 0) {
            System.out.println("OK: counted " + keys + " keys");
        }
    }

    /** A slot is two longs: the key, then its count. The table is never more than half full, so a search ends. */
    private record Table(Window window, long slotsPerRank, long slots) {
        void add(long key, long amount) {
            for (long slot = home(key); ; slot = (slot + 1) % slots) {
                long owner = window.compareAndExchangeLong(rank(slot), index(slot), EMPTY, key);
                if (owner == EMPTY || owner == key) {
                    window.accumulateLong(rank(slot), index(slot) + 1, amount, Op.SUM);
                    return;
                }
            }
        }

        /** Plain gets will do, since nobody adds meanwhile. */
        long count(long key) {
            long[] entry = new long[2];
            for (long slot = home(key); ; slot = (slot + 1) % slots) {
                window.get(rank(slot), index(slot), entry);
                if (entry[0] == EMPTY || entry[0] == key) {
                    return entry[1];
                }
            }
        }

        private long home(long key) {
            return Math.floorMod(new SplittableRandom(key).nextLong(), slots);
        }

        private int rank(long slot) {
            return (int) (slot / slotsPerRank);
        }

        private long index(long slot) {
            return 2 * (slot % slotsPerRank);
        }
    }
}
