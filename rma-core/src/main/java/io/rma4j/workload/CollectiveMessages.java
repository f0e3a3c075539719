package io.rma4j.workload;

/** Expands collectives into the messages that CODES uses for them, whatever our own communicators would send. */
final class CollectiveMessages {
    private static final int BARRIER_TAG = 1234;
    private static final int ALL_REDUCE_TAG = 1235;
    private static final long LARGEST_UNCUT = 2048;

    private final Rank rank;
    // An all-reduce runs among a power of two of members; the surplus ranks each hand their part to a neighbour.
    private final int members;
    private final int surplus;
    private final int member;

    private CollectiveMessages(Rank rank) {
        this.rank = rank;
        members = Integer.highestOneBit(rank.size());
        surplus = rank.size() - members;
        member = rank.rank() < 2 * surplus ? rank.rank() / 2 : rank.rank() - surplus;
    }

    static void barrier(Rank rank) {
        int size = rank.size();
        for (int distance = 1; distance < size; distance *= 2) {
            int target = (rank.rank() + distance) % size;
            rank.sendReceive(target, BARRIER_TAG, 0, Math.floorMod(rank.rank() - distance, size), BARRIER_TAG);
        }
    }

    static void allReduce(Rank rank, long bytes) {
        new CollectiveMessages(rank).allReduce(bytes);
    }

    private void allReduce(long bytes) {
        int me = rank.rank();
        if (me >= 2 * surplus) {
            amongMembers(bytes);
        } else if (me % 2 == 0) {
            rank.sendReceive(me + 1, ALL_REDUCE_TAG, bytes, me + 1, ALL_REDUCE_TAG);
        } else {
            rank.receive(me - 1, ALL_REDUCE_TAG);
            amongMembers(bytes);
            rank.send(me - 1, ALL_REDUCE_TAG, bytes);
        }
    }

    private void amongMembers(long bytes) {
        if (bytes <= LARGEST_UNCUT || bytes < members) {
            for (int bit = 1; bit < members; bit *= 2) {
                exchange(bit, bytes);
            }
        } else {
            scatterThenGather(bytes);
        }
    }

    private void scatterThenGather(long bytes) {
        int first = 0;
        int held = members;
        for (int bit = 1; bit < members; bit *= 2) {
            held /= 2;
            boolean lower = (member & bit) == 0;
            exchange(bit, blockBytes(bytes, lower ? first + held : first, held));
            first += lower ? 0 : held;
        }
        for (int bit = members / 2; bit > 0; bit /= 2) {
            exchange(bit, blockBytes(bytes, first, held));
            first -= (member & bit) == 0 ? 0 : held;
            held *= 2;
        }
    }

    /** The size of a run of blocks, where the last block of all also holds the remainder. */
    private long blockBytes(long bytes, int first, int count) {
        return bytes / members * count + (first + count == members ? bytes % members : 0);
    }

    private void exchange(int bit, long bytes) {
        int partner = member ^ bit;
        int peer = partner < surplus ? 2 * partner + 1 : partner + surplus;
        rank.sendReceive(peer, ALL_REDUCE_TAG, bytes, peer, ALL_REDUCE_TAG);
    }
}
