package io.rma4j.bench.examples;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.job.Job;

/**
 * Does what {@link BreadthFirst} does without a mailbox: it keeps each level's edges in {@link Buckets}.
 *
 * @param scale the base-two logarithm of the number of vertices
 */
public record BreadthFirstBucketed(int scale, int searches) implements RankBody {
    public static void main(String[] args) {
        Job.run(new BreadthFirstBucketed(17, 16));
    }

    @Override
    public void accept(Communicator world) {
        var graph = new KroneckerGraph(world, scale);
        var buckets = new Buckets(world);
        graph.measure(searches, () -> {
            while (graph.nextLevel()) {
                graph.forEachFrontierEdge((from, to) -> buckets.add(graph.owner(to), to, from));
                int count = buckets.exchange();
                long[] edges = buckets.received();
                for (int i = 0; i < count; i += 2) {
                    graph.visit(edges[i], edges[i + 1]);
                }
            }
        });
    }
}
