package io.rma4j.job;

import io.rma4j.Communicator;
import io.rma4j.RankFailedException;
import io.rma4j.internal.runtime.ThreadJob;
import java.util.concurrent.atomic.AtomicBoolean;

/** A job in this JVM whose rank 0 is played by the program that {@linkplain InJvm#start started} it. Any thread may use it. */
public final class RunningJob implements AutoCloseable {
    private final ThreadJob<?> job;
    private final Communicator world;
    private final AtomicBoolean closed = new AtomicBoolean();

    RunningJob(ThreadJob<?> job) {
        this.job = job;
        this.world = job.start();
    }

    /** Returns the world of rank 0. */
    public Communicator world() {
        return world;
    }

    /**
     * Leaves the job, and waits for the other ranks. Closing twice is harmless.
     *
     * @throws RankFailedException if the job has failed; the cause is the exception that began the failure
     */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            job.finish();
        }
    }
}
