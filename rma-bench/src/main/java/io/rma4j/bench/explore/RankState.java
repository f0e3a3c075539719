package io.rma4j.bench.explore;

import io.rma4j.Communicator;
import io.rma4j.Request;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** What one rank holds while it runs a program. */
final class RankState {
    /**
     * A window, with this rank's own memory in it.
     *
     * @param starts the index at which each rank's memory starts, which is 0 unless the window is dynamic
     */
    record OpenWindow(Window window, MemorySegment memory, List<Long> starts) {}

    private record Started(Request request, Runnable check) {}

    final Communicator world;
    final int rank;
    final List<OpenWindow> windows = new ArrayList<>();
    private final List<Started> started = new ArrayList<>();

    RankState(Communicator world) {
        this.world = world;
        rank = world.rank();
    }

    /** Notes a request, and the check of its result. */
    void whenDone(Request request, Runnable check) {
        started.add(new Started(request, check));
    }

    /** Checks the results of the noted requests, last first. It awaits them, unless an epoch's end has covered them. */
    void finishRequests(boolean covered) {
        while (!started.isEmpty()) {
            Started last = started.removeLast();
            if (!covered) {
                last.request().await();
            }
            last.check().run();
        }
    }
}
