package io.rma4j.bench.behaviour;

import io.rma4j.RankBody;
import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.time.Duration;
import java.util.Map;

/** Runs ranks as threads of this JVM, over a real transport. */
enum Threads implements Runner {
    LOCAL("local"),
    SHM("shm"),
    TCP("tcp"),
    /** Two of every three ranks share a host, so one window has direct and remote peers. */
    MIXED("auto");

    static final Duration DEADLINE = Duration.ofSeconds(90);

    private final String transport;

    Threads(String transport) {
        this.transport = transport;
    }

    /** Returns whether a job of this size shows anything here that another runner does not. */
    boolean suits(int ranks) {
        return this != MIXED || ranks >= 3;
    }

    /** Over sockets the full number takes a minute, so it is cut to a tenth unless {@code -Dfull=true}. */
    @Override
    public int roundTrips(int times) {
        boolean sockets = this == TCP || this == MIXED;
        return sockets && !Boolean.getBoolean("full") ? times / 10 : times;
    }

    InJvm job(int ranks) {
        InJvm job = Job.inJvm(ranks).transport(transport).timeout(DEADLINE);
        return this == MIXED ? job.set("rma.host", "a,a,b") : job;
    }

    @Override
    public void run(int ranks, Map<String, String> settings, RankBody body) {
        InJvm job = job(ranks);
        for (var setting : settings.entrySet()) {
            job = job.set(setting.getKey(), setting.getValue());
        }
        job.run(body);
    }
}
