package io.rma4j.behaviour;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import java.time.Duration;
import java.util.Map;

/** A way of running a job. */
@FunctionalInterface
public interface Runner {
    /** Runs a job to its end, and throws its failure. The settings only tune it, so a runner may ignore them. */
    void run(int ranks, Map<String, String> settings, RankBody body);

    /** Makes a rank late, without calling the library. No case depends on how long this really takes. */
    default void pause(Communicator world, Duration time) throws InterruptedException {
        Thread.sleep(time);
    }

    /** Returns how often to repeat a step that a case would like to repeat {@code times} times. */
    default int repeats(int times) {
        return times;
    }

    /** Does as {@link #repeats} does, for a long loop in which every step waits for an answer. */
    default int roundTrips(int times) {
        return repeats(times);
    }
}
