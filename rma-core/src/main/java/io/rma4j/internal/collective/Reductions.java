package io.rma4j.internal.collective;

import static io.rma4j.internal.collective.Movement.after;

import io.rma4j.Op;
import io.rma4j.internal.collective.StepExecutor.Reduction;
import io.rma4j.internal.memory.Copies;
import io.rma4j.internal.memory.Kernels;
import io.rma4j.internal.topology.Group;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;

/**
 * The schedules that combine data, among a team. The order of combining depends only on ranks and sizes, never on
 * arrival, so floating-point results repeat.
 */
final class Reductions {
    /** Up to this size latency matters more than the bytes moved. */
    private static final long SMALL = 2048;

    private final StepExecutor executor;
    private final Kernels kernels;
    private final WorkBuffer incoming = new WorkBuffer();

    Reductions(StepExecutor executor, Kernels kernels) {
        this.executor = executor;
        this.kernels = kernels;
    }

    /** A binomial tree. Every rank may overwrite {@code work}, and the root's then holds the result. */
    void reduce(Group team, int root, Element element, Op op, MemorySegment source, MemorySegment work) {
        int place = Math.floorMod(team.rank() - root, team.size());
        MemorySegment partial = source;
        for (int distance = 1; distance < team.size(); distance *= 2) {
            if ((place & distance) != 0) {
                executor.send(team.member(after(team, -distance)), partial).exchange();
                return;
            }
            if (place + distance < team.size()) {
                executor.receiveCombined(team.member(after(team, distance)), new Reduction(element, op), partial, work)
                        .exchange();
                partial = work;
            }
        }
        if (team.size() == 1) {
            work.copyFrom(source);
        }
    }

    /** Ranks beyond a power of two first hand their data to a neighbour, and get the result from it. */
    void allReduce(Group team, Element element, Op op, MemorySegment source, MemorySegment result) {
        int rank = team.rank();
        int core = Integer.highestOneBit(team.size());
        boolean paired = rank < 2 * (team.size() - core);
        if (paired && rank % 2 == 0) {
            executor.send(team.member(rank + 1), source).exchange();
            executor.receive(team.member(rank + 1), result).exchange();
            return;
        }
        MemorySegment partial = source;
        if (paired) {
            combineAfter(executor, team.member(rank - 1), true, element, op, source, result);
            partial = result;
        }
        int place = paired ? rank / 2 : rank - (team.size() - core);
        long size = source.byteSize();
        if (core == 1) {
            result.copyFrom(source);
        } else if (size <= SMALL || size >> element.shift() < core) {
            recursiveDoubling(team, place, element, op, partial, result);
        } else {
            halveThenDouble(team, place, new Reduction(element, op), partial, result);
        }
        if (paired) {
            executor.send(team.member(rank - 1), result).exchange();
        }
    }

    /** Doubling: after each step a rank holds the combination of twice as many ranks up to itself. */
    void scan(Group team, Element element, Op op, MemorySegment source, MemorySegment result) {
        result.copyFrom(source);
        for (int distance = 1; distance < team.size(); distance *= 2) {
            if (team.rank() + distance < team.size()) {
                executor.send(team.member(team.rank() + distance), result);
            }
            if (team.rank() >= distance) {
                combineAfter(executor, team.member(team.rank() - distance), true, element, op, result, result);
            } else {
                executor.exchange();
            }
        }
    }

    /** Pairwise exchanges, into {@code work}, which must not overlap the source. */
    void reduceScatter(Group team, Reduction how, MemorySegment source, Parts parts, MemorySegment work) {
        work.copyFrom(parts.slice(source, team.rank()));
        for (int distance = 1; distance < team.size(); distance++) {
            int to = after(team, distance);
            executor.send(team.member(to), parts.slice(source, to))
                    .receiveCombined(team.member(after(team, -distance)), how, work, work)
                    .exchange();
        }
    }

    void trim() {
        incoming.trim();
    }

    private void recursiveDoubling(
            Group team, int place, Element element, Op op, MemorySegment source, MemorySegment result) {
        MemorySegment partial = source;
        for (int bit = 1; bit < Integer.highestOneBit(team.size()); bit *= 2) {
            int partner = memberAt(team, place ^ bit);
            combineAfter(executor.send(partner, partial), partner, (place & bit) != 0, element, op, partial, result);
            partial = result;
        }
    }

    /** Rabenseifner's reduce-scatter and allgather, which moves each byte twice however many ranks there are. */
    private void halveThenDouble(Group team, int place, Reduction how, MemorySegment source, MemorySegment result) {
        int core = Integer.highestOneBit(team.size());
        MemorySegment partial = source;
        int first = 0;
        int count = core;
        for (int bit = 1; bit < core; bit *= 2) {
            count /= 2;
            int given = (place & bit) == 0 ? first + count : first;
            first = (place & bit) == 0 ? first : first + count;
            int partner = memberAt(team, place ^ bit);
            executor.send(partner, blocks(partial, how, core, given, count))
                    .receiveCombined(
                            partner,
                            how,
                            blocks(partial, how, core, first, count),
                            blocks(result, how, core, first, count))
                    .exchange();
            partial = result;
        }
        for (int bit = core / 2; bit > 0; bit /= 2) {
            int theirs = (place & bit) == 0 ? first + count : first - count;
            int partner = memberAt(team, place ^ bit);
            executor.send(partner, blocks(result, how, core, first, count))
                    .receive(partner, blocks(result, how, core, theirs, count))
                    .exchange();
            first = Math.min(first, theirs);
            count *= 2;
        }
    }

    /**
     * Runs a step that receives from {@code rank}, and combines only afterwards, as the step may be sending the same bytes.
     * The lower rank's data goes on the left, so that both partners compute the same bits.
     */
    private void combineAfter(
            StepExecutor step,
            int rank,
            boolean theirsFirst,
            Element element,
            Op op,
            MemorySegment mine,
            MemorySegment result) {
        long size = mine.byteSize();
        MemorySegment theirs = incoming.take(size);
        step.receive(rank, theirs, size).exchange();
        if (theirsFirst) {
            kernels.combine(element, op, theirs, 0, mine, 0, size);
            Copies.bulk(theirs, 0, result, 0, size);
        } else {
            Copies.bulk(mine, 0, result, 0, size);
            kernels.combine(element, op, result, 0, theirs, 0, size);
        }
    }

    private static int memberAt(Group team, int place) {
        int extra = team.size() - Integer.highestOneBit(team.size());
        return team.member(place < extra ? 2 * place + 1 : place + extra);
    }

    /** Returns some of {@code total} blocks of whole elements, the last of which takes the remainder. */
    private static MemorySegment blocks(MemorySegment whole, Reduction how, int total, int first, int count) {
        long block = whole.byteSize() / total & -how.element().bytes();
        long end = first + count == total ? whole.byteSize() : (first + count) * block;
        return whole.asSlice(first * block, end - first * block);
    }
}
