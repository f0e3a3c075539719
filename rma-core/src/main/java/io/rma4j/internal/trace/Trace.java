package io.rma4j.internal.trace;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Threshold;
import org.jspecify.annotations.Nullable;

/** Flight Recorder events. Until a recorder exists, each costs one read of a flag, and no event class is loaded. */
public final class Trace {
    /** The kinds of event. */
    public enum Kind {
        EPOCH,
        COLLECTIVE,
        BACK_PRESSURE
    }

    /** The peer of an event that involves no single one. */
    public static final int EVERYONE = -1;

    /** An event that has begun. */
    @Category("rma4j")
    @Threshold("20 us")
    public abstract static class Call extends Event {
        @Label("Job")
        String job = "";

        @Label("Rank")
        int rank;

        @Label("Call")
        String call = "";

        @Label("Peer")
        int peer;
    }

    @Name("io.rma4j.Epoch")
    @Label("Epoch Synchronisation")
    static final class EpochEvent extends Call {}

    @Name("io.rma4j.Collective")
    @Label("Collective")
    static final class CollectiveEvent extends Call {}

    @Name("io.rma4j.BackPressure")
    @Label("Back-pressure")
    static final class BackPressureEvent extends Call {}

    /** Apart, so that verifying {@link Trace} loads no event class. */
    private static final class Recorder {
        static @Nullable Call begin(Kind kind) {
            Call event = switch (kind) {
                case EPOCH -> new EpochEvent();
                case COLLECTIVE -> new CollectiveEvent();
                case BACK_PRESSURE -> new BackPressureEvent();
            };
            event.begin();
            return event.isEnabled() ? event : null;
        }
    }

    private Trace() {}

    public static @Nullable Call begin(Kind kind) {
        return FlightRecorder.isInitialized() ? Recorder.begin(kind) : null;
    }

    public static void end(@Nullable Call event, String job, int rank, String call, int peer) {
        if (event != null) {
            event.job = job;
            event.rank = rank;
            event.call = call;
            event.peer = peer;
            event.commit();
        }
    }
}
