package io.rma4j.internal.runtime;

import io.rma4j.RankFunction;
import io.rma4j.RmaException;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.config.Setting;
import io.rma4j.internal.engine.Failure;
import io.rma4j.internal.local.LocalBootstraps;
import io.rma4j.internal.local.LocalProvider;
import io.rma4j.internal.platform.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job whose ranks are threads of this JVM.
 *
 * @param <T> the type of a rank's result
 */
public final class ThreadJob<T extends @Nullable Object> {
    /** How long, after a failure, a rank that is busy outside the library has before it is interrupted. */
    private static final long GRACE_NANOS = 2_000_000_000L;

    /** How long it then has before it is left behind. */
    private static final long LAST_NANOS = 1_000_000_000L;

    private final int size;
    private final RankFunction<T> body;
    private final Providers providers = new Providers();
    private final Config config;
    private final LocalBootstraps bootstraps;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReferenceArray<@Nullable RankRuntime> ranks;

    /** Each rank sets its own entry, and they are read after its thread has been joined. */
    private final List<@Nullable T> results;

    private final AtomicInteger running;

    /** Opens when all ranks have returned, or one has thrown. */
    private final CountDownLatch decided = new CountDownLatch(1);

    /** Set before ranks are interrupted: what they throw then is no cause. */
    private volatile boolean ending;

    /** Of all that the ranks threw, what most likely began the failure. */
    private volatile @Nullable Failure first;

    private int firstWeight;

    public ThreadJob(int size, Map<String, String> settings, RankFunction<T> body) {
        this.size = size;
        this.body = body;
        providers.add(new LocalProvider(size));
        this.config = providers.settings(settings);
        providers.checkName(config.text(Setting.TRANSPORT.key()).orElseThrow());
        this.bootstraps = new LocalBootstraps(size);
        this.ranks = new AtomicReferenceArray<>(size);
        this.results = new ArrayList<@Nullable T>(Collections.<@Nullable T>nCopies(size, null));
        this.running = new AtomicInteger(size);
    }

    @SuppressWarnings("NullAway") // Without a failure, every rank has replaced its null with a result.
    public List<T> run(@Nullable Duration limit) {
        startThreads();
        if (!awaitDecision(limit)) {
            RmaException timedOut = new RmaException("the job did not end within " + limit + whereabouts());
            failAll(timedOut);
            end(0);
            throw timedOut;
        }
        if (first == null) {
            threads.forEach(Threads::join);
            return Collections.unmodifiableList(new ArrayList<>(results));
        }
        end(GRACE_NANOS);
        throw first.toException();
    }

    private void startThreads() {
        for (int rank = 0; rank < size; rank++) {
            int number = rank;
            try {
                threads.add(
                        Thread.ofPlatform().name("rma4j-rank-" + rank).daemon().start(() -> live(number)));
            } catch (OutOfMemoryError noThread) {
                bootstraps.quit(rank);
                threw(rank, noThread);
                return;
            }
        }
    }

    private void live(int number) {
        try {
            RankRuntime rank = Startup.join(bootstraps.of(number), config, providers, false);
            ranks.set(number, rank);
            results.set(number, rank.run(world -> {
                try {
                    return body.apply(world);
                } catch (Throwable thrown) {
                    // Noted before the others hear of it, so that nothing they throw in turn comes first.
                    threw(number, thrown);
                    throw thrown;
                }
            }));
            if (running.decrementAndGet() == 0) {
                decided.countDown();
            }
        } catch (Throwable thrown) {
            threw(number, thrown);
        }
    }

    private synchronized void threw(int rank, Throwable thrown) {
        RankRuntime joined = ranks.get(rank);
        Failure failure = joined != null ? joined.engine().failureOf(thrown) : Failure.of(rank, size, thrown, true);
        // A rank's own exception says most, and one that passes on the blame of another rank says least.
        int weight = !failure.isEcho() ? 3 : failure.rank() == rank ? 2 : 1;
        if (!ending && weight > firstWeight) {
            first = failure;
            firstWeight = weight;
        }
        decided.countDown();
    }

    private boolean awaitDecision(@Nullable Duration limit) {
        long nanos = limit == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(limit);
        return Threads.uninterrupted(nanos, left -> decided.await(left, TimeUnit.NANOSECONDS));
    }

    private String whereabouts() {
        StringBuilder text = new StringBuilder();
        for (int number = 0; number < threads.size(); number++) {
            RankRuntime rank = ranks.get(number);
            List<String> waits =
                    rank == null ? List.of("start-up") : rank.engine().waits();
            text.append("\n  rank ").append(number);
            if (!waits.isEmpty()) {
                text.append(" waits for ").append(String.join(", and for ", waits));
            } else if (threads.get(number).isAlive()) {
                text.append(" is running").append(place(threads.get(number)));
            } else {
                text.append(" has ended");
            }
        }
        return text.toString();
    }

    private static String place(Thread thread) {
        for (StackTraceElement frame : thread.getStackTrace()) {
            String name = frame.getClassName();
            if (!name.startsWith("java.") && !name.startsWith("jdk.") && !name.startsWith("io.rma4j.internal.")) {
                return " at " + frame;
            }
        }
        return "";
    }

    private void failAll(RmaException why) {
        bootstraps.quit(0);
        for (int number = 0; number < size; number++) {
            RankRuntime rank = ranks.get(number);
            if (rank != null) {
                rank.engine().fail(new Failure(number, String.valueOf(why.getMessage()), why));
            }
        }
    }

    /** Waits for the ranks of a failed job, and releases what those that will not end still hold. */
    private void end(long graceNanos) {
        joinAll(graceNanos);
        ending = true;
        threads.forEach(Thread::interrupt);
        joinAll(LAST_NANOS);
        for (int number = 0; number < threads.size(); number++) {
            RankRuntime rank = ranks.get(number);
            if (rank != null && threads.get(number).isAlive()) {
                rank.fail(new Failure(number, "rank " + number + " was left behind by its failed job", null));
            }
        }
    }

    private void joinAll(long limitNanos) {
        long start = System.nanoTime();
        for (Thread thread : threads) {
            var _ = Threads.join(thread, limitNanos - (System.nanoTime() - start));
        }
    }
}
