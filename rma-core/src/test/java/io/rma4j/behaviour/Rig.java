package io.rma4j.behaviour;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** One setting in which a case runs. */
public record Rig(Runner runner, Memory memory, int ranks, Map<String, String> settings) {
    /** What every rank does with one window. */
    @FunctionalInterface
    interface WindowBody {
        void accept(Communicator world, Window window) throws Exception;
    }

    Rig set(String key, String value) {
        var more = new HashMap<>(settings);
        more.put(key, value);
        return new Rig(runner, memory, ranks, Map.copyOf(more));
    }

    /** Returns this rig with limits so small that nearly everything is streamed, and waits for room. */
    Rig cramped() {
        return set("rma.eager.limit", "24").set("rma.shm.ring", "4k");
    }

    void run(RankBody body) {
        runner.run(ranks, settings, body);
    }

    /** Runs a job with one zeroed window of {@code length} longs at each rank. */
    void run(long length, WindowBody body) {
        run(JAVA_LONG, length, body);
    }

    void run(ValueLayout element, long length, WindowBody body) {
        run(world -> {
            try (Window window = window(world, element, length)) {
                body.accept(world, window);
            }
        });
    }

    Window window(Communicator world, ValueLayout element, long length) {
        return switch (memory) {
            case ALLOCATE -> world.allocate(element, length);
            case EXPOSE -> world.expose(element, Arena.ofAuto().allocate(element, length));
        };
    }

    void pause(Communicator world, long millis) throws InterruptedException {
        runner.pause(world, Duration.ofMillis(millis));
    }

    int repeats(int times) {
        return runner.repeats(times);
    }

    int roundTrips(int times) {
        return runner.roundTrips(times);
    }

    @Override
    public String toString() {
        return memory.name().toLowerCase(Locale.ROOT) + ", " + ranks + (ranks == 1 ? " rank" : " ranks");
    }
}
