package io.rma4j.bench.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.DynamicWindow;
import io.rma4j.LockMode;
import io.rma4j.RankBody;
import io.rma4j.Segments;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.util.Arrays;

/**
 * A list that all ranks append to at once. Each node lives at the rank that made it, attached to a dynamic window, so a
 * pointer is a rank and an index.
 */
public record LinkedList(int nodesPerRank) implements RankBody {
    /** A node is a pointer to the next, then a value. No attached index is 0, so zeros end the list. */
    private static final int VALUE = 2;

    /** The head, at rank 0, is an empty node with a pointer to the last node behind it. */
    private static final int TAIL = 3;

    public static void main(String[] args) {
        Job.run(new LinkedList(200));
    }

    @Override
    public void accept(Communicator world) {
        try (DynamicWindow window = world.dynamicWindow(JAVA_LONG)) {
            long[] head = new long[1];
            if (world.rank() == 0) {
                long[] anchor = new long[TAIL + 2];
                head[0] = window.attach(Segments.of(anchor));
                anchor[TAIL + 1] = head[0];
            }
            world.broadcast(0, Segments.of(head));

            for (int value = 0; value < nodesPerRank; value++) {
                long node = window.attach(Segments.of(new long[] {0, 0, value}));
                append(window, head[0], new long[] {world.rank(), node});
            }
            world.barrier();
            if (world.rank() == 0) {
                check(window, head[0], world.size());
                System.out.println("OK: walked a list of " + nodesPerRank * world.size() + " nodes");
            }
        }
    }

    /** Only the swap of the tail is exclusive. After it, this rank alone knows the node to link from. */
    private static void append(Window window, long head, long[] pointer) {
        long[] last = new long[2];
        window.lock(0, LockMode.EXCLUSIVE);
        window.get(0, head + TAIL, last);
        window.put(0, head + TAIL, pointer);
        window.unlock(0);

        int owner = (int) last[0];
        window.lock(owner, LockMode.SHARED);
        window.put(owner, last[1], pointer);
        window.unlock(owner);
    }

    /** Every rank's values must all be there, in the order appended. */
    private void check(Window window, long head, int ranks) {
        int[] seen = new int[ranks];
        long[] node = new long[VALUE + 1];
        window.lockAll();
        window.get(0, head, node);
        while (node[1] != 0) {
            int owner = (int) node[0];
            window.get(owner, node[1], node);
            if (node[VALUE] != seen[owner]++) {
                throw new IllegalStateException("rank " + owner + "'s value " + node[VALUE] + " is out of place");
            }
        }
        window.unlockAll();
        if (Arrays.stream(seen).anyMatch(count -> count != nodesPerRank)) {
            throw new IllegalStateException("nodes were lost; the ranks have " + Arrays.toString(seen));
        }
    }
}
