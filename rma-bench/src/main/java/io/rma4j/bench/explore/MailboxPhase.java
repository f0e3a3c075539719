package io.rma4j.bench.explore;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.Mailbox;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Chains of messages that handlers pass on. After each drain, a rank must have handled exactly what the model says. */
final class MailboxPhase implements Phase {
    /** A message's value decides its target, and the value of the next one. */
    private record Chain(int source, long value, int hops, int words, boolean polls) {}

    private final int ranks;
    private final List<List<Chain>> rounds = new ArrayList<>();
    /** By round and rank: the sum of the values handled so far. */
    private final long[][] sums;

    MailboxPhase(int ranks, RandomChoices choices) {
        this.ranks = ranks;
        sums = new long[choices.between(1, 3)][];
        long[] handled = new long[ranks];
        for (int round = 0; round < sums.length; round++) {
            rounds.add(new ArrayList<>());
            for (int left = choices.between(0, choices.oneIn(10) ? 60 : 8); left > 0; left--) {
                int words = choices.oneIn(2) ? 2 : 2 + choices.length();
                Chain chain =
                        new Chain(choices.below(ranks), choices.longs(1)[0], choices.below(4), words, choices.oneIn(4));
                rounds.getLast().add(chain);
                long value = chain.value();
                for (int hop = 0; hop <= chain.hops(); hop++, value = next(value)) {
                    handled[targetOf(value)] += value;
                }
            }
            sums[round] = handled.clone();
        }
    }

    @Override
    public void run(RankState rank) {
        Forwarder forwarder = new Forwarder();
        Mailbox box = rank.world.mailbox(forwarder);
        for (int round = 0; round < sums.length; round++) {
            for (Chain chain : rounds.get(round)) {
                if (chain.source() == rank.rank) {
                    forwarder.send(box, chain.value(), chain.hops(), chain.words(), -1);
                    var _ = chain.polls() && box.poll();
                }
            }
            box.drain();
            Model.expect("drain " + round, new long[] {sums[round][rank.rank]}, forwarder.sum);
        }
        box.close();
    }

    @Override
    public String toString() {
        return "mailbox " + rounds;
    }

    private int targetOf(long value) {
        return Math.floorMod(value >> 20, ranks);
    }

    private static long next(long value) {
        return value * 6364136223846793005L + 1442695040888963407L;
    }

    /**
     * A message starts with its value, and a word with its number in its pair and the hops that are left. A longer one
     * ends with the value again. The program's own have the number -1, since a handler may overtake a send that waits.
     */
    private final class Forwarder implements Mailbox.Handler {

        private final long[] sent = new long[ranks];
        private final long[] received = new long[ranks];
        long sum;

        void send(Mailbox box, long value, long hops, int words, long number) {
            long tag = number << 8 | hops;
            if (words == 2) {
                box.send(targetOf(value), value, tag);
                return;
            }
            long[] data = new long[words];
            data[0] = value;
            data[1] = tag;
            data[words - 1] = value;
            box.send(targetOf(value), MemorySegment.ofArray(data), 0, words * Long.BYTES);
        }

        @Override
        public void handle(Mailbox box, int source, MemorySegment data, long offset, int length) {
            long value = data.get(JAVA_LONG_UNALIGNED, offset);
            long tag = data.get(JAVA_LONG_UNALIGNED, offset + Long.BYTES);
            int words = length / Long.BYTES;
            if (words > 2) {
                long last = data.get(JAVA_LONG_UNALIGNED, offset + length - Long.BYTES);
                Model.expect("the end of a mailbox's message", new long[] {value}, last);
            }
            if (tag >= 0) {
                Model.expect("the order from rank " + source, new long[] {received[source]++}, tag >> 8);
            }
            sum += value;
            if ((tag & 0xff) > 0) {
                send(box, next(value), (tag & 0xff) - 1, words, sent[targetOf(next(value))]++);
            }
        }
    }
}
