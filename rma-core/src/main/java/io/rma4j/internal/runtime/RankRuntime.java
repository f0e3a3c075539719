package io.rma4j.internal.runtime;

import io.rma4j.Communicator;
import io.rma4j.RankFailedException;
import io.rma4j.RankFunction;
import io.rma4j.RmaException;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.deadlock.WaitCycles;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Failure;
import io.rma4j.internal.engine.Platform;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.internal.topology.Links;
import io.rma4j.transport.Transport;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One rank's life, from working transports until all that it holds is released. Any thread may end it. */
public final class RankRuntime {
    private final Engine engine;
    private final Resources resources = new Resources();
    private final WaitCycles waitCycles;
    private final EngineCommunicator world;
    private final Runnable stopProgress;
    private final @Nullable Bootstrap bootstrap;
    private final boolean ownsJvm;
    private final AtomicReference<@Nullable Thread> leaver = new AtomicReference<>();
    private volatile boolean left;
    private volatile boolean leftInOrder;

    RankRuntime(Links links, Config config, Platform platform, @Nullable Bootstrap bootstrap, boolean ownsJvm) {
        this.engine = new Engine(links, platform, config);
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
            fail(engine.failureOf(thrown));
            throw thrown;
        }
        leave();
        if (!leftInOrder) {
            // Another thread closed the world, or the body caught what closing it threw.
            engine.checkRunning();
        }
        return result;
    }

    /** Fails the job, and leaves it without waiting. */
    public void fail(Failure why) {
        engine.fail(why);
        try {
            leave();
        } catch (RuntimeException ignored) {
            // It can only repeat the failure.
        }
    }

    Resources resources() {
        return resources;
    }

    /** Closes all that is open, waits for the other ranks, and releases everything. */
    void leave() {
        if (!leaver.compareAndSet(null, Thread.currentThread())) {
            if (!Thread.currentThread().equals(leaver.get())) {
                engine.idleUntil(() -> left);
            }
            return;
        }
        boolean orderly = false;
        RuntimeException first = null;
        try {
            first = resources.closeAll();
            engine.locked(() -> {
                world.closeLocked();
                engine.leave();
                world.awaitAllClosed();
            });
            orderly = true;
        } catch (RuntimeException e) {
            first = first == null ? e : first;
        } finally {
            try {
                release(orderly);
            } finally {
                leftInOrder = orderly;
                left = true;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    void abort(int status, String reason) {
        String news = "rank " + engine.rank() + " aborted the job with status " + status + ": " + reason;
        if (!ownsJvm) {
            engine.fail(new Failure(engine.rank(), news, null));
            throw new RankFailedException(engine.rank(), news, null);
        }
        try {
            LoggerFactory.getLogger("io.rma4j").error(news);
            System.out.flush();
            // The launcher hears first, so that it takes this status, not that of a rank which hears of the failure.
            if (bootstrap != null) {
                bootstrap.abort(status, reason);
            }
        } catch (IOException | RuntimeException ignored) {
            // The other ranks are told directly.
        }
        try {
            engine.fail(new Failure(engine.rank(), news, null));
        } finally {
            Runtime.getRuntime().halt(status);
        }
    }

    private void release(boolean orderly) {
        try {
            waitCycles.leave();
            engine.stop(orderly);
        } finally {
            stopProgress.run();
            if (bootstrap != null) {
                releaseBootstrap(bootstrap, orderly);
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
