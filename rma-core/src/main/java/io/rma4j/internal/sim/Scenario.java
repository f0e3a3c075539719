package io.rma4j.internal.sim;

import io.rma4j.internal.config.Config;
import io.rma4j.internal.sim.net.NetworkModel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that decides a run, but for the body.
 *
 * @param varied whether the seed adds delays
 */
public record Scenario(
        int ranks,
        long seed,
        boolean varied,
        Config config,
        NetworkModel network,
        List<Injection> faults,
        boolean checksRaces,
        @Nullable Path timeline,
        @Nullable Duration timeout) {
    public Scenario withSeed(long other) {
        return new Scenario(ranks, other, varied, config, network, faults, checksRaces, timeline, timeout);
    }
}
