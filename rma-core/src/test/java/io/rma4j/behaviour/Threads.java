package io.rma4j.behaviour;

import io.rma4j.RankBody;
import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs ranks as threads of this JVM, over a real transport.
 *
 * @param transport a value of the setting {@code rma.transport}
 */
public record Threads(String transport) implements Runner {
    /** Two of every three ranks share a host, so one window has direct and remote peers. */
    public static final Threads MIXED = new Threads("auto");

    public static final Duration DEADLINE = Duration.ofSeconds(90);

    /** Returns a runner for each transport that the property {@code rma4j.transports} names, with spaces between. */
    public static List<Threads> chosen() {
        return Stream.of(System.getProperty("rma4j.transports", "local").split(" +"))
                .map(Threads::new)
                .toList();
    }

    /** Returns whether a job of this size shows anything here that another runner does not. */
    boolean suits(int ranks) {
        return !spansHosts() || ranks >= 3;
    }

    /** Over a network the full number takes a minute, so it is cut to a tenth unless {@code -Dfull=true}. */
    @Override
    public int roundTrips(int times) {
        return Set.of("local", "shm").contains(transport) || Boolean.getBoolean("full") ? times : times / 10;
    }

    public InJvm job(int ranks) {
        InJvm job = Job.inJvm(ranks).transport(transport).timeout(DEADLINE);
        return spansHosts() ? job.set("rma.host", "a,a,b") : job;
    }

    @Override
    public void run(int ranks, Map<String, String> settings, RankBody body) {
        InJvm job = job(ranks);
        for (var setting : settings.entrySet()) {
            job = job.set(setting.getKey(), setting.getValue());
        }
        job.run(body);
    }

    @Override
    public String toString() {
        return transport;
    }

    /** These values name one transport for use within a host, and another for use between hosts. */
    private boolean spansHosts() {
        return equals(MIXED) || transport.contains(",");
    }
}
