package io.rma4j.internal.runtime;

import io.rma4j.internal.collective.CollectiveCalls;
import io.rma4j.internal.collective.CollectiveKind;
import io.rma4j.internal.collective.ContextMaker;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.topology.Group;
import io.rma4j.internal.topology.RankValues;
import java.util.Arrays;

/** Makes a communicator from some ranks of another. */
final class Splitter extends ContextMaker<EngineCommunicator> {
    /** The one fact: the colour in its upper half, and the key in its lower. */
    private static final int PLACE = 0;

    private final RankRuntime runtime;
    private final int colour;
    private final int key;

    Splitter(RankRuntime runtime, CollectiveCalls collectives, int colour, int key) {
        super(collectives, CollectiveKind.SPLIT, 1);
        this.runtime = runtime;
        this.colour = colour;
        this.key = key;
    }

    @Override
    protected void prepare(long[] facts) {
        facts[PLACE] = (long) colour << Integer.SIZE | Integer.toUnsignedLong(key);
    }

    @Override
    protected EngineCommunicator build(RankValues handles) {
        int[] chosen = ranksOfColour(byRank(PLACE));
        int[] members = new int[chosen.length];
        long[] theirHandles = new long[chosen.length];
        for (int i = 0; i < chosen.length; i++) {
            members[i] = parent.group().member(chosen[i]);
            theirHandles[i] = handles.applyAsLong(chosen[i]);
        }
        Group group = Group.of(members, engine.rank());
        return new EngineCommunicator(
                runtime, new Context(engine, group, new RankValues(theirHandles), "communicator"), false);
    }

    /** Returns the parent's ranks that have this rank's colour, in the order of their keys and then of their ranks. */
    private int[] ranksOfColour(RankValues places) {
        long[] keysAndRanks = new long[parent.size()];
        int count = 0;
        for (int rank = 0; rank < parent.size(); rank++) {
            if (places.applyAsLong(rank) >> Integer.SIZE == colour) {
                keysAndRanks[count++] = places.applyAsLong(rank) << Integer.SIZE | rank;
            }
        }
        Arrays.sort(keysAndRanks, 0, count);
        int[] ranks = new int[count];
        for (int i = 0; i < count; i++) {
            ranks[i] = (int) keysAndRanks[i];
        }
        return ranks;
    }
}
