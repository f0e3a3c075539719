package io.rma4j.bench.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Mailbox;
import io.rma4j.RankBody;
import io.rma4j.job.Job;

/**
 * Searches a Kronecker graph breadth first, by sending each edge of the frontier to the rank that owns its far end.
 *
 * @param scale the base-two logarithm of the number of vertices
 */
public record BreadthFirst(int scale, int searches) implements RankBody {
    public static void main(String[] args) {
        Job.run(new BreadthFirst(17, 16));
    }

    @Override
    public void accept(Communicator world) {
        var graph = new KroneckerGraph(world, scale);
        try (Mailbox box = world.mailbox(
                (_, _, data, at, _) -> graph.visit(data.get(JAVA_LONG, at), data.get(JAVA_LONG, at + 8)))) {
            graph.measure(searches, () -> {
                while (graph.nextLevel()) {
                    graph.forEachFrontierEdge((from, to) -> box.send(graph.owner(to), to, from));
                    box.drain();
                }
            });
        }
    }
}
