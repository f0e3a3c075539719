package io.rma4j.bench.explore;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.DynamicWindow;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A window of longs, and the phase that makes it. Phases update {@link #cells} as they are generated. */
final class WindowModel implements Phase {
    /** Each rank's memory is cut into this many regions of equal length, followed by one long for signals. */
    static final int REGIONS = 3;

    private enum Kind {
        ALLOCATED,
        EXPOSED_ARRAY,
        EXPOSED_NATIVE,
        DYNAMIC
    }

    final int number;
    final int regionLength;
    final long[][] cells;
    private final Kind kind;

    WindowModel(int number, int ranks, RandomChoices choices) {
        this.number = number;
        kind = choices.oneIn(3) ? Kind.ALLOCATED : choices.among(Kind.class);
        regionLength = choices.length();
        cells = new long[ranks][signalIndex() + 1];
    }

    int signalIndex() {
        return REGIONS * regionLength;
    }

    long[][] snapshot() {
        return Arrays.stream(cells).map(long[]::clone).toArray(long[][]::new);
    }

    @Override
    public void run(RankState rank) {
        int length = signalIndex() + 1;
        long[] starts = new long[cells.length];
        MemorySegment memory = kind == Kind.EXPOSED_NATIVE
                ? Arena.ofAuto().allocate(JAVA_LONG, length)
                : MemorySegment.ofArray(new long[length]);
        Window window = switch (kind) {
            case ALLOCATED -> rank.world.allocate(JAVA_LONG, length);
            case EXPOSED_ARRAY, EXPOSED_NATIVE -> rank.world.expose(JAVA_LONG, memory);
            case DYNAMIC -> {
                DynamicWindow dynamic = rank.world.dynamicWindow(JAVA_LONG);
                long[] start = {dynamic.attach(memory)};
                rank.world.allGather(MemorySegment.ofArray(start), MemorySegment.ofArray(starts));
                yield dynamic;
            }
        };
        rank.windows.add(new RankState.OpenWindow(
                window,
                kind == Kind.ALLOCATED ? window.local() : memory,
                Arrays.stream(starts).boxed().toList()));
    }

    @Override
    public String toString() {
        return "make window " + number + ": " + kind + ", " + (signalIndex() + 1) + " longs";
    }
}
