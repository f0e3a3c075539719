package io.rma4j.job;

import io.rma4j.RankBody;
import io.rma4j.RankFailedException;
import io.rma4j.RankFunction;
import io.rma4j.RmaException;
import io.rma4j.internal.config.Setting;
import io.rma4j.internal.local.LocalProvider;
import io.rma4j.internal.runtime.ThreadJob;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A job whose ranks are threads of this JVM, for tests and benchmarks. One thread configures it; it may then be run any
 * number of times, also at once.
 *
 * <p>When a rank throws, the others have two seconds to end before they are interrupted. One that ignores that too is
 * left behind as a daemon thread, with its world closed.
 */
public final class InJvm {
    private static final int MAX_RANKS = 4096;

    private final int ranks;
    private final Map<String, String> settings = new HashMap<>(Map.of(Setting.TRANSPORT.key(), LocalProvider.NAME));
    private @Nullable Duration limit;

    InJvm(int ranks) {
        if (ranks < 1 || ranks > MAX_RANKS) {
            throw new IllegalArgumentException("a job in one JVM has 1 to " + MAX_RANKS + " ranks, not " + ranks);
        }
        this.ranks = ranks;
    }

    /** Chooses {@code local}, the default, or {@code shm}, {@code tcp} or {@code auto}: the real transports. */
    public InJvm transport(String name) {
        return set(Setting.TRANSPORT.key(), name);
    }

    /**
     * Limits each run. On expiry it throws an {@link RmaException} that says what each rank waits for.
     *
     * @throws IllegalArgumentException unless the limit is above zero
     */
    public InJvm timeout(Duration limit) {
        if (!limit.isPositive()) {
            throw new IllegalArgumentException("a timeout must be above zero, but is " + limit);
        }
        this.limit = limit;
        return this;
    }

    /** Sets a setting for every rank. It is checked when the job is run. */
    public InJvm set(String key, String value) {
        settings.put(Objects.requireNonNull(key, "key"), Objects.requireNonNull(value, "value"));
        return this;
    }

    /**
     * Runs the body on every rank, and waits for them all. An interrupt is kept, and ignored unless {@code
     * rma.interrupt} is {@code fail}.
     *
     * @throws RankFailedException if a rank throws; the cause is the exception that began the failure
     * @throws IllegalArgumentException for an unknown setting or a bad value
     */
    public void run(RankBody body) {
        var _ = call(withResult(body));
    }

    /** Runs as {@link #run} does, and returns the ranks' results in rank order. They may be null. */
    public <T extends @Nullable Object> List<T> call(RankFunction<T> body) {
        return new ThreadJob<T>(ranks, Map.copyOf(settings), limit, Objects.requireNonNull(body, "body")).run();
    }

    /**
     * Starts the body on ranks 1 and up, and returns once all have joined. The caller plays rank 0 until it closes the
     * result. A rank whose body has returned still serves its windows until then. A {@link #timeout} counts from now.
     *
     * @throws RankFailedException if a rank cannot join
     * @throws IllegalArgumentException for an unknown setting or a bad value
     */
    public RunningJob start(RankBody others) {
        return new RunningJob(new ThreadJob<>(ranks, Map.copyOf(settings), limit, withResult(others)));
    }

    private static RankFunction<Boolean> withResult(RankBody body) {
        Objects.requireNonNull(body, "body");
        return world -> {
            body.accept(world);
            return true;
        };
    }
}
