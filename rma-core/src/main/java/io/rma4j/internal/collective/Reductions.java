package io.rma4j.internal.collective;

import static io.rma4j.internal.collective.Movement.after;
import static io.rma4j.internal.collective.Steps.NOBODY;

import io.rma4j.internal.topology.Group;
import java.lang.foreign.MemorySegment;

/**
 * The schedules that combine data, among a team. The order of combining depends only on the ranks, never on arrival, so
 * floating-point results repeat.
 */
final class Reductions {
    /** Up to this size latency matters more than the bytes moved. */
    private static final long SMALL = 2048;

    /** In the last round, halving would move no fewer bytes. It only shares the combining, which counts from this size. */
    private static final long SMALL_IN_LAST_ROUND = 16 << 10;

    private Reductions() {}

    /**
     * Defines the order of every allReduce, by giving the rank with whose partial result a rank's own is combined in a
     * round. The lower rank's goes on the left. Round 0 pairs off the ranks beyond a power of two with their neighbours,
     * and the lower of each pair then sits out. The other rounds are those of a balanced binary tree.
     *
     * @return the partner, or {@link Steps#NOBODY} if the rank has none in this round
     */
    static int partner(int size, int rank, int round) {
        int pairs = size - Integer.highestOneBit(size);
        boolean paired = rank < 2 * pairs;
        if (round == 0) {
            return paired ? rank ^ 1 : NOBODY;
        }
        int place = (paired ? rank / 2 : rank - pairs) ^ 1 << (round - 1);
        return paired && rank % 2 == 0 ? NOBODY : place < pairs ? 2 * place + 1 : place + pairs;
    }

    /** Returns the combinations of {@link #partner}, as pairs of ranks. The second of each pair keeps the result. */
    static int[] order(int size) {
        int[] pairs = new int[2 * (size - 1)];
        boolean[] combined = new boolean[size];
        for (int round = 0, count = 0; count < pairs.length; round++) {
            for (int rank = 0; rank < size; rank++) {
                int partner = partner(size, rank, round);
                if (partner > rank && !combined[rank]) {
                    combined[rank] = true;
                    pairs[count++] = rank;
                    pairs[count++] = partner;
                }
            }
        }
        return pairs;
    }

    /** Returns the last round of {@link #partner}. */
    static int lastRound(int size) {
        return Integer.numberOfTrailingZeros(Integer.highestOneBit(size));
    }

    /** A binomial tree. Every rank may overwrite {@code work}, and the root's then holds the result. */
    static void reduce(Steps steps, Group team, int root, MemorySegment source, MemorySegment work) {
        int place = Math.floorMod(team.rank() - root, team.size());
        MemorySegment partial = source;
        for (int distance = 1; distance < team.size(); distance *= 2) {
            if ((place & distance) != 0) {
                steps.send(team.member(after(team, -distance)), partial);
                return;
            }
            if (place + distance < team.size()) {
                steps.receiveCombined(team.member(after(team, distance)), false, partial, work);
                partial = work;
            }
        }
        steps.copy(partial, work);
    }

    static void allReduce(Steps steps, Group team, MemorySegment source, MemorySegment result) {
        int neighbour = partner(team.size(), team.rank(), 0);
        if (neighbour > team.rank()) {
            steps.send(team.member(neighbour), source);
            steps.receive(team.member(neighbour), result);
        } else if (neighbour != NOBODY) {
            steps.receiveCombined(team.member(neighbour), true, source, result);
            exchange(steps, team, 1, result, result);
            steps.send(team.member(neighbour), result);
        } else {
            exchange(steps, team, 1, source, result);
        }
    }

    /**
     * Adds the rounds from {@code round} on. Partners swap small data whole, which is recursive doubling. Of large data
     * each reduces one half and then passes it back, as Rabenseifner does, which moves each byte twice however many ranks
     * there are.
     */
    private static void exchange(Steps steps, Group team, int round, MemorySegment partial, MemorySegment result) {
        if (round > lastRound(team.size())) {
            steps.copy(partial, result);
            return;
        }
        int partner = partner(team.size(), team.rank(), round);
        int member = team.member(partner);
        boolean upper = partner < team.rank();
        long size = partial.byteSize();
        if (size <= (round == lastRound(team.size()) ? SMALL_IN_LAST_ROUND : SMALL)) {
            steps.send(member, partial);
            steps.receiveCombined(member, upper, partial, result);
            exchange(steps, team, round + 1, result, result);
            return;
        }
        long middle = size / 2 - size / 2 % steps.elementBytes;
        MemorySegment kept = half(result, middle, upper);
        steps.send(member, half(partial, middle, !upper));
        steps.receiveCombined(member, upper, half(partial, middle, upper), kept);
        exchange(steps, team, round + 1, kept, kept);
        steps.send(member, kept);
        steps.receive(member, half(result, middle, !upper));
    }

    private static MemorySegment half(MemorySegment whole, long middle, boolean upper) {
        return upper ? whole.asSlice(middle) : whole.asSlice(0, middle);
    }

    /** Doubling: after each step a rank holds the combination of twice as many ranks up to itself. */
    static void scan(Steps steps, Group team, MemorySegment source, MemorySegment result) {
        scanFrom(0, steps, team, source, result);
    }

    /** Every rank's values move up one rank, and the ranks that got some then scan them. */
    static void exclusiveScan(Steps steps, Group team, MemorySegment source, MemorySegment result) {
        if (team.rank() + 1 < team.size()) {
            boolean overwritten =
                    team.rank() > 0 && source.asOverlappingSlice(result).isPresent();
            MemorySegment sent = overwritten ? steps.work.take(source.byteSize()) : source;
            steps.copy(source, sent);
            steps.send(team.member(team.rank() + 1), sent);
        }
        if (team.rank() > 0) {
            steps.receive(team.member(team.rank() - 1), result);
            scanFrom(1, steps, team, result, result);
        }
    }

    private static void scanFrom(int first, Steps steps, Group team, MemorySegment source, MemorySegment result) {
        MemorySegment partial = source;
        for (int distance = 1; first + distance < team.size(); distance *= 2) {
            if (team.rank() + distance < team.size()) {
                steps.send(team.member(team.rank() + distance), partial);
            }
            if (team.rank() - distance >= first) {
                steps.receiveCombined(team.member(team.rank() - distance), true, partial, result);
                partial = result;
            }
        }
        steps.copy(partial, result);
    }

    /** Pairwise exchanges. */
    static void reduceScatter(Steps steps, Group team, MemorySegment source, Parts parts, MemorySegment result) {
        MemorySegment work =
                source.asOverlappingSlice(result).isPresent() ? steps.work.take(result.byteSize()) : result;
        MemorySegment partial = parts.slice(source, team.rank());
        for (int distance = 1; distance < team.size(); distance++) {
            int to = after(team, distance);
            steps.send(team.member(to), parts.slice(source, to));
            steps.receiveCombined(team.member(after(team, -distance)), false, partial, work);
            partial = work;
        }
        steps.copy(partial, result);
    }
}
