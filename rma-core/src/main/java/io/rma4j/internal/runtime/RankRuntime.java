package io.rma4j.internal.runtime;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.RankFailedException;
import io.rma4j.RankFailedException.Kind;
import io.rma4j.RankFunction;
import io.rma4j.RmaException;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.config.Setting;
import io.rma4j.internal.deadlock.WaitCycles;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Failure;
import io.rma4j.internal.engine.Platform;
import io.rma4j.internal.mailbox.Mailboxes;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.internal.topology.Links;
import io.rma4j.transport.Transport;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One rank's life, from working transports until all that it holds is released. Any thread may end it. */
public final class RankRuntime {
    /** How often leaving is tried. An error may have been a passing lack of memory, and nobody may close again. */
    private static final int ATTEMPTS = 3;

    private final Engine engine;
    private final Config config;
    private final Resources resources = new Resources();
    private final WaitCycles waitCycles;
    private final EngineCommunicator world;
    private final Runnable stopProgress;
    private final @Nullable Bootstrap bootstrap;
    private final boolean ownsJvm;
    private volatile @Nullable Thread leaver;
    private boolean bootstrapReleased;
    private @Nullable Mailboxes mailboxes;
    private volatile boolean left;
    private volatile boolean leftInOrder;

    RankRuntime(Links links, Config config, Platform platform, @Nullable Bootstrap bootstrap, boolean ownsJvm) {
        this.engine = new Engine(links, platform, config);
        this.config = config;
        this.bootstrap = bootstrap;
        this.ownsJvm = ownsJvm;
        this.waitCycles = new WaitCycles(engine);
        this.world = new EngineCommunicator(this, new Context(engine, "communicator"), true);
        this.stopProgress = platform.startProgress(engine);
    }

    /** Makes a rank on a transport that needs no start-up. */
    public static RankRuntime attach(int rank, Hosts hosts, Config config, Platform platform, Transport transport) {
        return new RankRuntime(new Links(rank, hosts, transport, transport), config, platform, null, false);
    }

    /** Returns the platform that a communicator runs on, or null if the library did not make the communicator. */
    public static @Nullable Platform platformOf(Communicator communicator) {
        return communicator instanceof EngineCommunicator ours ? ours.platform() : null;
    }

    public Communicator world() {
        return world;
    }

    public Engine engine() {
        return engine;
    }

    /** Runs a body and leaves. If it throws, the job fails. */
    public <T extends @Nullable Object> T run(RankFunction<T> body) throws Exception {
        T result;
        try {
            result = body.apply(world);
        } catch (Throwable thrown) {
            var _ = failOver(thrown);
            throw thrown;
        }
        finish();
        return result;
    }

    /** Does what {@link #run} does, but throws the job's failure in place of what the body threw. */
    public <T extends @Nullable Object> T call(RankFunction<T> body) {
        T result;
        try {
            result = body.apply(world);
        } catch (Throwable thrown) {
            Failure why = failOver(thrown);
            if (thrown instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            why = why != null ? why : Failure.of(engine.rank(), engine.hosts().ranks(), thrown, false);
            throw why.isEcho() && thrown instanceof RankFailedException ours ? ours : why.toException();
        }
        finish();
        return result;
    }

    /** Does what {@link #run} does, for a body without a result. */
    public void runBody(RankBody body) throws Exception {
        try {
            body.accept(world);
        } catch (Throwable thrown) {
            var _ = failOver(thrown);
            throw thrown;
        }
        finish();
    }

    /** Fails the job, and leaves it without waiting. */
    public void fail(Failure why) {
        engine.fail(why);
        leaveFailed();
    }

    /** Leaves, and throws unless the job has ended well. */
    void finish() {
        try {
            leave();
        } catch (Error e) {
            // It may have come before leaving began, and the other ranks would wait for this one.
            engine.fault = engine.fault == null ? e : engine.fault;
            leaveFailed();
            throw e;
        }
        if (!leftInOrder) {
            // Another thread closed the world, or the body caught what closing it threw.
            engine.checkRunning();
        }
    }

    boolean hasLeft() {
        return left;
    }

    /** Returns the rank's mailboxes, whose classes a job that has none never loads. */
    synchronized Mailboxes mailboxes() {
        if (mailboxes == null) {
            mailboxes =
                    new Mailboxes(config.number(Setting.MAILBOX_OVERFLOW.key()).orElseThrow());
        }
        return mailboxes;
    }

    Resources resources() {
        return resources;
    }

    /** Closes all that is open, waits for the other ranks, and releases everything. */
    void leave() {
        Thread self = Thread.currentThread();
        if (self.equals(leaver) || !becomeLeaver(self)) {
            return;
        }
        RuntimeException first = null;
        Error error = null;
        for (int attempt = 0; attempt < ATTEMPTS && !left; attempt++) {
            try {
                RuntimeException problem = closeAndWait();
                first = first == null ? problem : first;
                release();
                left = true;
            } catch (RuntimeException e) {
                first = first == null ? e : first;
            } catch (Error e) {
                error = error == null ? e : error;
                engine.fault = engine.fault == null ? e : engine.fault;
            }
        }
        // If this thread's stack was too full to finish, a later call can.
        leaver = null;
        if (error != null) {
            throw error;
        }
        if (first != null) {
            throw first;
        }
    }

    void abort(int status, String reason) {
        String news = "rank " + engine.rank() + " aborted the job with status " + status + ": " + reason;
        if (!ownsJvm) {
            engine.fail(new Failure(engine.rank(), Kind.ABORTED, news, null));
            throw new RankFailedException(engine.rank(), Kind.ABORTED, news, null);
        }
        try {
            engine.logger().error(engine.named(news));
            System.out.flush();
            // The launcher hears first, so that it takes this status, not that of a rank which hears of the failure.
            if (bootstrap != null) {
                bootstrap.abort(status, reason);
            }
        } catch (IOException | RuntimeException ignored) {
            // The other ranks are told directly.
        }
        try {
            engine.fail(new Failure(engine.rank(), Kind.ABORTED, news, null));
        } finally {
            Runtime.getRuntime().halt(status);
        }
    }

    /** Fails the job over what its body threw, leaves, and returns the failure if there was memory to describe it. */
    private @Nullable Failure failOver(Throwable thrown) {
        Failure why = null;
        try {
            why = engine.failureOf(thrown);
            engine.fail(why);
        } catch (Error e) {
            engine.fault = thrown instanceof Error original ? original : e;
        }
        leaveFailed();
        return why;
    }

    private void leaveFailed() {
        try {
            leave();
        } catch (RuntimeException | VirtualMachineError ignored) {
            // It can only repeat the failure, or hide it.
        }
    }

    /** Waits until no other thread is leaving, and returns false if one has left. */
    private boolean becomeLeaver(Thread self) {
        long start = engine.platform().nanoTime();
        while (!left) {
            synchronized (this) {
                if (leaver == null && !left) {
                    leaver = self;
                    return true;
                }
            }
            engine.idleSince(start);
        }
        return false;
    }

    /** Returns the first exception, as the rank must be released in any case. */
    private @Nullable RuntimeException closeAndWait() {
        RuntimeException first = resources.closeAll();
        engine.lock();
        try {
            world.closeLocked();
            engine.leave();
            world.awaitAllClosed();
            leftInOrder = engine.fault == null;
            return first;
        } catch (RuntimeException e) {
            return first == null ? e : first;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    private void release() {
        try {
            waitCycles.leave();
            engine.stop(leftInOrder);
        } finally {
            stopProgress.run();
            if (bootstrap != null && !bootstrapReleased) {
                bootstrapReleased = true;
                releaseBootstrap(bootstrap, leftInOrder);
            }
        }
    }

    private void releaseBootstrap(Bootstrap bootstrap, boolean orderly) {
        if (!orderly) {
            bootstrap.abandon();
            return;
        }
        try {
            bootstrap.close();
        } catch (IOException e) {
            throw new RmaException("rank " + engine.rank() + " cannot tell its launcher that it has finished: " + e, e);
        }
    }
}
