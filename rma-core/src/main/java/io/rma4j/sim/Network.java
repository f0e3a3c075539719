package io.rma4j.sim;

import io.rma4j.internal.sim.net.LinkCost;
import io.rma4j.internal.sim.net.NetworkModel;
import java.time.Duration;

/**
 * What messages cost in a simulation. Immutable.
 *
 * <p>A message of n bytes keeps its sender busy for the overhead, takes n / bandwidth to leave, travels for the latency,
 * and keeps its receiver busy for the overhead. The ranks of a host share its bandwidth to other hosts, in each
 * direction. A transfer above 64 KiB is several messages.
 */
public final class Network {
    /**
     * One rank per host, with a latency of 1 µs, an overhead of 500 ns and 12.5 GB/s. Within a host the figures are
     * 100 ns, 50 ns and 10 GB/s.
     */
    public static final Network DEFAULT =
            new Network(new NetworkModel(new LinkCost(1_000, 500, 12.5e9), new LinkCost(100, 50, 10e9), 1, false));

    private final NetworkModel model;

    private Network(NetworkModel model) {
        this.model = model;
    }

    /**
     * Returns a network with these figures between hosts, and otherwise like {@link #DEFAULT}.
     *
     * @throws IllegalArgumentException if a time is negative or over a year, or the bandwidth is below 1
     */
    public static Network of(Duration latency, Duration overhead, double bytesPerSecond) {
        return new Network(new NetworkModel(cost(latency, overhead, bytesPerSecond), DEFAULT.model.within(), 1, false));
    }

    /**
     * Returns a copy with these figures between the ranks of one host.
     *
     * @throws IllegalArgumentException as {@link #of} does
     */
    public Network withinHost(Duration latency, Duration overhead, double bytesPerSecond) {
        return new Network(new NetworkModel(
                model.between(), cost(latency, overhead, bytesPerSecond), model.ranksPerHost(), model.placed()));
    }

    /**
     * Returns a copy that puts this many consecutive ranks on each host. Without it, a prediction or a job of over 512 ranks has one on each
     * host, and in any other run the seed chooses which ranks share one.
     *
     * @throws IllegalArgumentException if the number is below 1
     */
    public Network ranksPerHost(int ranks) {
        if (ranks < 1) {
            throw new IllegalArgumentException("a host needs at least 1 rank, but was given " + ranks);
        }
        return new Network(new NetworkModel(model.between(), model.within(), ranks, true));
    }

    /** Returns the number of ranks on each host. */
    public int ranksPerHost() {
        return model.ranksPerHost();
    }

    /** Returns the time that a message travels between hosts. */
    public Duration latency() {
        return Duration.ofNanos(model.between().latency());
    }

    /** Returns the time that a message between hosts costs each end. */
    public Duration overhead() {
        return Duration.ofNanos(model.between().overhead());
    }

    /** Returns the bytes per second that a host can send to the others. */
    public double bandwidth() {
        return model.between().bandwidth();
    }

    NetworkModel model() {
        return model;
    }

    private static LinkCost cost(Duration latency, Duration overhead, double bytesPerSecond) {
        if (Double.isNaN(bytesPerSecond) || bytesPerSecond < 1) {
            throw new IllegalArgumentException(
                    "the bandwidth must be at least 1 byte per second, but is " + bytesPerSecond);
        }
        return new LinkCost(Spans.nanos("the latency", latency), Spans.nanos("the overhead", overhead), bytesPerSecond);
    }

    @Override
    public String toString() {
        return "between hosts " + model.between() + "; within a host " + model.within() + "; ranks per host "
                + ranksPerHost();
    }
}
