package io.rma4j.workload;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Several workloads, pulled by application and rank number in any order, as a network simulator such as CODES does. It
 * opens each {@link OperationStream} on first use.
 *
 * <p>One thread at a time may use it. Once it is closed, {@link #load} and {@link #next} throw {@link
 * IllegalStateException}.
 */
public final class Applications implements AutoCloseable {
    private final List<Application> loaded = new ArrayList<>();
    private boolean closed;

    private record Application(Workload workload, Map<Integer, OperationStream> streams, BitSet released) {}

    /** Starts with no application. */
    public Applications() {}

    /** Adds an application, and returns its number; they count from 0. One workload may be loaded many times. */
    public int load(Workload workload) {
        checkOpen();
        loaded.add(new Application(workload, new HashMap<>(), new BitSet(workload.size())));
        return loaded.size() - 1;
    }

    /** Returns an application's number of ranks, or 0 if there is no such application. */
    public int rankCount(int application) {
        return application >= 0 && application < loaded.size()
                ? loaded.get(application).workload().size()
                : 0;
    }

    /** Pulls as {@link OperationStream#next} does. An unknown or released rank gets {@link Operation.End}. */
    public Operation next(int application, int rank) {
        checkOpen();
        if (!isLive(application, rank)) {
            return new Operation.End();
        }
        Application app = loaded.get(application);
        return app.streams().computeIfAbsent(rank, app.workload()::operations).next();
    }

    /** Closes one rank's stream for good. It does nothing to an unknown or released rank. */
    public void release(int application, int rank) {
        if (isLive(application, rank)) {
            Application app = loaded.get(application);
            app.released().set(rank);
            OperationStream stream = app.streams().remove(rank);
            if (stream != null) {
                stream.close();
            }
        }
    }

    /** Closes every stream. Closing twice is harmless. */
    @Override
    public void close() {
        closed = true;
        for (Application app : loaded) {
            app.streams().values().forEach(OperationStream::close);
            app.streams().clear();
        }
    }

    private boolean isLive(int application, int rank) {
        return rank >= 0
                && rank < rankCount(application)
                && !loaded.get(application).released().get(rank);
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("these applications are closed");
        }
    }
}
