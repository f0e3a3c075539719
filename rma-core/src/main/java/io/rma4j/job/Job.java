package io.rma4j.job;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.RankFailedException;
import io.rma4j.RankFunction;
import io.rma4j.RmaException;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.internal.bootstrap.Bootstraps;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.runtime.Providers;
import io.rma4j.internal.runtime.RankRuntime;
import io.rma4j.internal.runtime.Startup;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a program becomes a rank. A process finds its job through the launcher that started it, or the settings {@code
 * rma.root}, {@code rma.rank}, {@code rma.size} and {@code rma.secret}. With neither it is rank 0 of 1.
 *
 * <p>Joining waits for every rank. It throws {@link IllegalArgumentException} for an unknown setting or a bad value,
 * {@link RankFailedException} if another rank fails first, and {@link RmaException} if the launcher or a transport
 * cannot be used. Any thread may call these methods.
 */
public final class Job {
    private Job() {}

    /**
     * Joins this process's job, runs the body on the calling thread, and leaves once all ranks have finished. If the
     * body throws, the whole job fails, and this throws the same exception, or an {@link RmaException} around a checked
     * one.
     */
    public static void run(RankBody body) {
        Objects.requireNonNull(body, "body");
        RankRuntime rank = joinLauncher(Map.of());
        try {
            rank.runBody(body);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new RmaException("rank " + rank.world().rank() + " failed: " + e, e);
        }
    }

    /**
     * Joins the job of a host program's own bootstrap, runs the body on the calling thread, and leaves once all ranks
     * have finished. If the body throws, the job fails at once, without waiting for the other ranks. Nothing in such a job
     * ends the JVM: {@link Communicator#abort} fails the job instead. The bootstrap is closed or abandoned in any case.
     *
     * @param settings they come before system properties and the environment
     * @return what the body returns
     * @throws RankFailedException if the job fails; if this rank's body threw, that is the cause
     */
    public static <T extends @Nullable Object> T call(
            Bootstrap bootstrap, Map<String, String> settings, RankFunction<T> body) {
        Objects.requireNonNull(body, "body");
        return joinHost(bootstrap, settings, false).call(body);
    }

    /** Joins this process's job, and returns its world. {@link Communicator#close} leaves. */
    public static Communicator join() {
        return join(Map.of());
    }

    /** Joins as {@link #join()} does, with settings that come before system properties and the environment. */
    public static Communicator join(Map<String, String> settings) {
        return joinLauncher(settings).world();
    }

    /** Joins the job of a host program's own bootstrap, which the world closes when it is closed. */
    public static Communicator join(Bootstrap bootstrap) {
        return join(bootstrap, Map.of());
    }

    /** Joins as {@link #join(Bootstrap)} does, with settings that come before system properties and the environment. */
    public static Communicator join(Bootstrap bootstrap, Map<String, String> settings) {
        return joinHost(bootstrap, settings, true).world();
    }

    /**
     * Describes a job whose ranks are threads of this JVM.
     *
     * @throws IllegalArgumentException unless there are 1 to 4,096 ranks
     */
    public static InJvm inJvm(int ranks) {
        return new InJvm(ranks);
    }

    private static RankRuntime joinLauncher(Map<String, String> settings) {
        Providers providers = new Providers();
        Config config = providers.settings(settings);
        try {
            return Startup.join(Bootstraps.open(config), config, providers, true);
        } catch (IOException e) {
            throw new RmaException("cannot join the job: " + e.getMessage(), e);
        }
    }

    private static RankRuntime joinHost(Bootstrap bootstrap, Map<String, String> settings, boolean ownsJvm) {
        Objects.requireNonNull(bootstrap, "bootstrap");
        Providers providers = new Providers();
        Config config;
        try {
            config = providers.settings(settings);
        } catch (RuntimeException e) {
            bootstrap.abandon();
            throw e;
        }
        return Startup.join(bootstrap, config, providers, ownsJvm);
    }
}
