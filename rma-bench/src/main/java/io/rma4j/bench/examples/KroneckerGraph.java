package io.rma4j.bench.examples;

import io.rma4j.Communicator;
import io.rma4j.Op;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * One rank's part of an undirected Kronecker graph, and the state of a breadth-first search of it. The graph has the
 * parameters of the Graph 500 benchmark: 16 edges for each vertex, and quadrant odds of 57, 19, 19 and 5 in 100. Rank
 * {@code r} owns the vertices from {@code r * share} on.
 */
final class KroneckerGraph {
    private static final int EDGES_PER_VERTEX = 16;
    private static final int UNSEEN = -1;

    private final Communicator world;
    private final int scale;
    private final int share;
    private final int first;

    /** The neighbours of this rank's vertex {@code i} lie in {@link #neighbours} from {@code starts[i]} on. */
    private final int[] starts;

    private final int[] neighbours;
    private final int[] parents;
    private final int[] levels;

    /** This rank's vertices in the order reached. The frontier is the part from {@link #frontierStart} on. */
    private final int[] queue;

    private int frontierStart;
    private int frontierEnd;
    private int reached;
    private int level;

    KroneckerGraph(Communicator world, int scale) {
        this.world = world;
        this.scale = scale;
        this.share = Math.ceilDiv(1 << scale, world.size());
        this.first = world.rank() * share;
        this.parents = new int[share];
        this.levels = new int[share];
        this.queue = new int[share];
        this.starts = new int[share + 1];
        Buckets edges = generate();
        this.neighbours = new int[edges.exchange()];
        long[] pairs = edges.received();
        for (int i = 0; i < neighbours.length; i++) {
            starts[(int) (pairs[i] >>> 32) - first]++;
        }
        Arrays.parallelPrefix(starts, Integer::sum);
        for (int i = 0; i < neighbours.length; i++) {
            neighbours[--starts[(int) (pairs[i] >>> 32) - first]] = (int) pairs[i];
        }
    }

    private Buckets generate() {
        var random = new SplittableRandom(world.rank());
        var edges = new Buckets(world);
        for (long left = (long) EDGES_PER_VERTEX * share; left > 0; left--) {
            int from = 0;
            int to = 0;
            for (int bit = 0; bit < scale; bit++) {
                int odds = (int) (((random.nextLong() >>> 32) * 100) >>> 32);
                from = from << 1 | (odds >= 76 ? 1 : 0);
                to = to << 1 | ((odds >= 57 ^ odds >= 76 ^ odds >= 95) ? 1 : 0);
            }
            from = scramble(from);
            to = scramble(to);
            edges.add(owner(from), (long) from << 32 | to);
            edges.add(owner(to), (long) to << 32 | from);
        }
        return edges;
    }

    /** Renumbers the vertices one to one, or those with the most edges would all be rank 0's. */
    private int scramble(int vertex) {
        int mask = (1 << scale) - 1;
        int reversed = Integer.reverse(vertex * 0x9e3779b1) >>> (Integer.SIZE - scale);
        return (reversed * 0x85ebca6b) & mask;
    }

    int owner(int vertex) {
        return vertex / share;
    }

    /** Moves on to the vertices reached since the last call, and returns whether any rank has one. Collective. */
    boolean nextLevel() {
        frontierStart = frontierEnd;
        frontierEnd = reached;
        level++;
        return world.allReduceInt(frontierEnd - frontierStart, Op.SUM) > 0;
    }

    /** Acts on an edge that leaves the frontier. */
    interface EdgeAction {
        void accept(int from, int to);
    }

    void forEachFrontierEdge(EdgeAction action) {
        for (int i = frontierStart; i < frontierEnd; i++) {
            int vertex = queue[i];
            for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
                action.accept(first + vertex, neighbours[edge]);
            }
        }
    }

    /** Puts one of this rank's vertices on the next frontier, unless the search has reached it before. */
    void visit(long vertex, long parent) {
        int own = (int) vertex - first;
        if (parents[own] == UNSEEN) {
            parents[own] = (int) parent;
            levels[own] = level;
            queue[reached++] = own;
        }
    }

    /** Runs a search from each of several roots, checks the last, and prints the rate. */
    void measure(int searches, Runnable search) {
        long nanos = 0;
        long ends = 0;
        int root = 0;
        for (int i = 0; i < searches; i++) {
            // Before scrambling, a vertex with few bits set has many edges, and so lies in the large component.
            root = scramble(i == 0 ? 0 : 1 << (i % scale));
            begin(root);
            world.barrier();
            long start = System.nanoTime();
            search.run();
            nanos += System.nanoTime() - start;
            for (int at = 0; at < reached; at++) {
                ends += starts[queue[at] + 1] - starts[queue[at]];
            }
        }
        check(root);
        long edges = world.allReduceLong(ends, Op.SUM) / 2;
        if (world.rank() == 0) {
            System.out.printf(
                    Locale.ROOT,
                    "OK: searched 2^%d vertices at %.1f million edges per second%n",
                    scale,
                    1e3 * (double) edges / (double) nanos);
        }
    }

    private void begin(int root) {
        Arrays.fill(parents, UNSEEN);
        Arrays.fill(levels, UNSEEN);
        frontierEnd = 0;
        reached = 0;
        level = 0;
        if (owner(root) == world.rank()) {
            visit(root, root);
        }
    }

    /** A search is right if each vertex is one level past its nearest neighbour, and its parent is such a neighbour. */
    private void check(int root) {
        int[] all = new int[share * world.size()];
        world.allGather(MemorySegment.ofArray(levels), MemorySegment.ofArray(all));
        for (int own = 0; own < share; own++) {
            boolean isRoot = first + own == root;
            int expected = isRoot ? 0 : UNSEEN;
            boolean hasParent = isRoot || levels[own] == UNSEEN;
            for (int edge = starts[own]; edge < starts[own + 1]; edge++) {
                int theirs = all[neighbours[edge]];
                if (theirs != UNSEEN && (expected == UNSEEN || theirs + 1 < expected)) {
                    expected = theirs + 1;
                }
                hasParent |= neighbours[edge] == parents[own] && theirs + 1 == levels[own];
            }
            if (levels[own] != expected || !hasParent) {
                throw new IllegalStateException("vertex " + (first + own) + " has the level " + levels[own]
                        + " and the parent " + parents[own] + ", but belongs on level " + expected);
            }
        }
    }
}
