package io.rma4j.internal.runtime;

import io.rma4j.internal.collective.Agreement;
import io.rma4j.internal.collective.CollectiveCalls;
import io.rma4j.internal.collective.CollectiveKind;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.topology.Group;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Makes a communicator from some ranks of another, on all ranks or none. */
final class Splitter {
    private static final int COLOUR = 0;
    private static final int KEY = 1;
    private static final int HANDLE = 2;
    private static final int FIELDS = 3;
    private static final int NO_HANDLE = -1;

    private Splitter() {}

    static EngineCommunicator split(RankRuntime rank, CollectiveCalls collectives, int colour, int key) {
        Context parent = collectives.context();
        Engine engine = parent.engine();
        parent.checkOpen();
        RuntimeException problem = null;
        int handle = NO_HANDLE;
        try {
            handle = engine.reserveHandle();
        } catch (RuntimeException e) {
            problem = e;
        }
        int reserved = handle;
        try {
            int[] all = new int[FIELDS * parent.size()];
            collectives.allGather(
                    CollectiveKind.SPLIT,
                    MemorySegment.ofArray(new int[] {colour, key, handle}),
                    MemorySegment.ofArray(all),
                    null);
            for (int other = 0; other < parent.size(); other++) {
                if (all[FIELDS * other + HANDLE] == NO_HANDLE) {
                    throw Agreement.share(collectives, CollectiveKind.SPLIT, other, problem);
                }
            }
            EngineCommunicator child = new EngineCommunicator(rank, context(parent, all, colour), false);
            Agreement.conclude(collectives, CollectiveKind.SPLIT, null);
            rank.resources().adopt(child);
            return child;
        } catch (RuntimeException e) {
            if (reserved != NO_HANDLE) {
                engine.locked(() -> engine.releaseHandle(reserved));
            }
            throw e;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    private static Context context(Context parent, int[] all, int colour) {
        int[] chosen = IntStream.range(0, parent.size())
                .filter(other -> all[FIELDS * other + COLOUR] == colour)
                .boxed()
                .sorted(Comparator.comparingInt(other -> all[FIELDS * other + KEY]))
                .mapToInt(Integer::intValue)
                .toArray();
        int[] handles =
                Arrays.stream(chosen).map(other -> all[FIELDS * other + HANDLE]).toArray();
        int[] members = Arrays.stream(chosen).map(parent.group()::member).toArray();
        Engine engine = parent.engine();
        return new Context(engine, Group.of(members, engine.rank()), member -> handles[member], "communicator");
    }
}
