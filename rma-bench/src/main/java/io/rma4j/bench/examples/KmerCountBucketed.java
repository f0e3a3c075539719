package io.rma4j.bench.examples;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.job.Job;

/** Does what {@link KmerCount} does without a mailbox: it exchanges {@link Buckets} in rounds, to bound their size. */
public record KmerCountBucketed(int genomeLength) implements RankBody {
    private static final int READS_PER_ROUND = 512;

    public static void main(String[] args) {
        Job.run(new KmerCountBucketed(500_000));
    }

    @Override
    public void accept(Communicator world) {
        var kmers = new Kmers(world, genomeLength);
        var buckets = new Buckets(world);
        kmers.measure(() -> {
            for (int from = 0; from < kmers.reads(); from += READS_PER_ROUND) {
                int to = Math.min(from + READS_PER_ROUND, kmers.reads());
                kmers.forEach(from, to, kmer -> buckets.add(kmers.owner(kmer), kmer));
                int count = buckets.exchange();
                long[] received = buckets.received();
                for (int i = 0; i < count; i++) {
                    kmers.add(received[i]);
                }
            }
        });
    }
}
