package io.rma4j.sim;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.RankFailedException;
import io.rma4j.RankFunction;
import io.rma4j.RmaException;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.config.Setting;
import io.rma4j.internal.sim.Injection;
import io.rma4j.internal.sim.Scenario;
import io.rma4j.internal.sim.SimRank;
import io.rma4j.internal.sim.Simulation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job's unchanged body on the library's real engine, over a simulated network, one rank at a time, in virtual
 * time. A seed fixes the whole run: who is late, how long each message and write takes, when each request is done, and
 * which ranks share a host. With {@code -javaagent:} and the rma-core jar, the race checker also sees the body's loads.
 *
 * {@snippet :
 * Simulator.of(4).explore(100, body);      // throws the first race, deadlock or failure, with its seed
 * Simulator.of(4).seed(17).run(body);      // repeats that run
 * Report report = Simulator.of(4096).predict(body);
 * }
 *
 * <p><b>Threads.</b> A simulator is immutable: each option returns a copy. Any thread may start a run, and many runs
 * may go on at once. A run returns when every rank has ended; it ignores interrupts and keeps the flag set. A body may
 * start and join threads, whose order the seed fixes too. If they wait for one another in other ways, it may not.
 *
 * <p><b>Exceptions.</b> A run throws {@link RaceException} and {@link DeadlockException} as they are. When a rank throws
 * or is killed, it throws {@link RankFailedException}, with the original exception as its cause. Each message gives the
 * seed.
 */
public final class Simulator {
    private final int ranks;
    private final Map<String, String> settings = new HashMap<>();
    private final List<Injection> faults = new ArrayList<>();
    private long seed;
    private Network network = Network.DEFAULT;
    private boolean checksRaces = true;
    private @Nullable Path timeline;
    private @Nullable Duration timeout;

    private Simulator(int ranks) {
        this.ranks = ranks;
    }

    /**
     * Returns a simulator of this many ranks, with seed 0, {@link Network#DEFAULT}, and the race checker on.
     *
     * @throws IllegalArgumentException if the number is not from 1 to 1,048,576
     */
    public static Simulator of(int ranks) {
        if (ranks < 1 || ranks > Setting.MAX_RANKS) {
            throw new IllegalArgumentException(
                    "a job needs from 1 to " + Setting.MAX_RANKS + " ranks, but was given " + ranks);
        }
        return new Simulator(ranks);
    }

    /** Returns a copy whose run this seed fixes. {@link #explore} starts from it. */
    public Simulator seed(long seed) {
        return with(copy -> copy.seed = seed);
    }

    /** Returns a copy with a setting. An unknown key or a bad value is an {@link IllegalArgumentException} from the run. */
    public Simulator set(String key, String value) {
        Objects.requireNonNull(key, "key");
        Objects.requireNonNull(value, "value");
        return with(copy -> copy.settings.put(key, value));
    }

    /** Returns a copy with this network. */
    public Simulator network(Network network) {
        Objects.requireNonNull(network, "network");
        return with(copy -> copy.network = network);
    }

    /** Returns a copy with the race checker on or off. It changes no seed's schedule. */
    public Simulator checkRaces(boolean check) {
        return with(copy -> copy.checksRaces = check);
    }

    /**
     * Returns a copy with one more fault.
     *
     * @throws IllegalArgumentException if the job has no such rank
     */
    public Simulator inject(Fault fault) {
        Injection injection = fault.injection();
        if (injection.rank() >= ranks) {
            throw new IllegalArgumentException(
                    "the fault names rank " + injection.rank() + ", but the job has " + ranks + " ranks");
        }
        return with(copy -> copy.faults.add(injection));
    }

    /**
     * Returns a copy whose runs, failed ones too, write every call to a file that Perfetto opens. Each run replaces the
     * file, and throws {@link java.io.UncheckedIOException} if it cannot.
     */
    public Simulator timeline(Path file) {
        Objects.requireNonNull(file, "file");
        return with(copy -> copy.timeline = file);
    }

    /**
     * Returns a copy whose runs each end after this much real time, with an {@link RmaException} that says where each
     * rank is. Without it, a run ends with {@link DeadlockException} once its ranks have only polled, or have made no
     * call, for 30 s of real time.
     *
     * @throws IllegalArgumentException if the limit is not above zero
     */
    public Simulator timeout(Duration limit) {
        if (!limit.isPositive()) {
            throw new IllegalArgumentException("the timeout must be above zero, but is " + limit);
        }
        return with(copy -> copy.timeout = limit);
    }

    /** Runs the body on every rank, under the seed's schedule. */
    public void run(RankBody body) {
        call(function(body));
    }

    /** Runs the body on every rank, under the seed's schedule, and returns the results in rank order. They may be null. */
    public <T extends @Nullable Object> List<T> call(RankFunction<T> body) {
        return new Simulation<>(scenario(true), Objects.requireNonNull(body, "body")).run();
    }

    /**
     * Runs the body under this many seeds, counting up from this simulator's, and throws the first failure. With an
     * injected kill, a run passes if every other rank returns or throws {@link RankFailedException}.
     *
     * @throws IllegalArgumentException if the number is below 1
     */
    public void explore(int schedules, RankBody body) {
        if (schedules < 1) {
            throw new IllegalArgumentException("explore needs at least 1 schedule, but was given " + schedules);
        }
        Scenario first = scenario(true);
        for (int i = 0; i < schedules; i++) {
            new Simulation<>(first.withSeed(seed + i), function(body)).runExpectingKills();
        }
    }

    /** Runs the body with no delay but those of the network, {@link #compute} and the faults, and says what it took. */
    public Report predict(RankBody body) {
        Simulation<?> simulation = new Simulation<>(scenario(false), function(body));
        simulation.run();
        return new Report(simulation.usages());
    }

    /**
     * Lets virtual time pass for the calling rank, whose handlers go on serving. A body's own code takes no virtual
     * time, so this stands for it. With a communicator that is not simulated it does nothing.
     *
     * @throws IllegalArgumentException if the time is negative or over a year
     */
    public static void compute(Communicator communicator, Duration time) {
        long nanos = Spans.nanos("the time to compute", time);
        SimRank rank = Simulation.rankOf(Objects.requireNonNull(communicator, "communicator"));
        if (rank != null) {
            rank.compute(nanos);
        }
    }

    /**
     * Returns the virtual time since the job began.
     *
     * @throws IllegalArgumentException if the communicator is not simulated
     */
    public static Duration now(Communicator communicator) {
        SimRank rank = Simulation.rankOf(communicator);
        if (rank != null) {
            return Duration.ofNanos(rank.nanoTime());
        }
        throw new IllegalArgumentException("only a simulated communicator has a virtual time");
    }

    private static RankFunction<Boolean> function(RankBody body) {
        Objects.requireNonNull(body, "body");
        return world -> {
            body.accept(world);
            return true;
        };
    }

    private Scenario scenario(boolean varied) {
        Config config = Config.load(settings, Set.of());
        return new Scenario(
                ranks, seed, varied, config, network.model(), List.copyOf(faults), checksRaces, timeline, timeout);
    }

    private Simulator with(Consumer<Simulator> change) {
        Simulator copy = new Simulator(ranks);
        copy.settings.putAll(settings);
        copy.faults.addAll(faults);
        copy.seed = seed;
        copy.network = network;
        copy.checksRaces = checksRaces;
        copy.timeline = timeline;
        copy.timeout = timeout;
        change.accept(copy);
        return copy;
    }
}
