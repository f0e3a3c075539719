package io.rma4j.bench.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Mailbox;
import io.rma4j.RankBody;
import io.rma4j.job.Job;

/** Counts the k-mers of generated reads, by sending each to the rank whose part of a hash table it belongs in. */
public record KmerCount(int genomeLength) implements RankBody {
    public static void main(String[] args) {
        Job.run(new KmerCount(500_000));
    }

    @Override
    public void accept(Communicator world) {
        var kmers = new Kmers(world, genomeLength);
        kmers.measure(() -> {
            try (Mailbox box = world.mailbox((_, _, data, at, _) -> kmers.add(data.get(JAVA_LONG, at)))) {
                kmers.forEach(0, kmers.reads(), kmer -> box.send(kmers.owner(kmer), kmer, 0));
            }
        });
    }
}
