package io.rma4j.internal.runtime;

import io.rma4j.Communicator;
import io.rma4j.RankFailedException;
import io.rma4j.RankFailedException.Kind;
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
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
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

    /** How often a thread that waits for the ranks looks by itself, since a full heap can stop a rank from saying so. */
    private static final long LOOK_NANOS = 100_000_000;

    /** Enough for a region of its own in a small heap, which is what the G1 collector needs to allocate again. */
    private static final int RESERVE_BYTES = 600 << 10;

    private final int size;
    private final String name;
    private final boolean failsOnInterrupt;
    private final @Nullable Duration limit;
    private final long started = System.nanoTime();
    private final RankFunction<T> body;
    private final Providers providers = new Providers();
    private final Config config;
    private final LocalBootstraps bootstraps;

    /** Null for a rank that has not been started, or that the caller plays. */
    private final @Nullable Thread[] threads;

    private final AtomicReferenceArray<@Nullable RankRuntime> ranks;

    /** Each rank sets its own entry, and they are read after its thread has been joined. */
    private final List<@Nullable T> results;

    /** The ranks that have not returned. */
    private int running;

    private volatile boolean allReturned;
    private volatile boolean decided;
    private volatile @Nullable Thread awaiting;

    /** Dropped when a rank throws, so that a failure can be reported though the rank has filled the heap. */
    @SuppressWarnings("UnusedVariable")
    private volatile byte @Nullable [] reserve = new byte[RESERVE_BYTES];

    /** What each rank threw when there was no memory to describe it. It is written before {@link #decided}. */
    private final @Nullable Throwable[] undescribed;

    /** Why the job was ended from outside, by its timeout or an interrupt. */
    private volatile @Nullable RmaException stopped;

    private volatile @Nullable Thread timer;

    /** Set before ranks are interrupted: what they throw then is no cause. */
    private volatile boolean ending;

    /** Of all that the ranks threw, what most likely began the failure. */
    private volatile @Nullable Failure first;

    private int firstWeight;

    public ThreadJob(int size, Map<String, String> settings, @Nullable Duration limit, RankFunction<T> body) {
        this.limit = limit;
        this.size = size;
        this.body = body;
        providers.add(new LocalProvider(size));
        this.config = providers.settings(settings);
        providers.checkName(config.text(Setting.TRANSPORT.key()).orElseThrow());
        this.bootstraps = new LocalBootstraps(size);
        this.ranks = new AtomicReferenceArray<>(size);
        this.results = new ArrayList<@Nullable T>(Collections.<@Nullable T>nCopies(size, null));
        this.running = size;
        this.undescribed = new Throwable[size];
        this.threads = new Thread[size];
        this.name = config.text(Setting.NAME.key()).orElse("");
        this.failsOnInterrupt = Setting.INTERRUPT.is("fail", config);
    }

    /** Runs every rank on a thread of its own, and returns their results. */
    @SuppressWarnings("NullAway") // Without a failure, every rank has replaced its null with a result.
    public List<T> run() {
        startThreads(0);
        awaitEnd();
        return Collections.unmodifiableList(new ArrayList<>(results));
    }

    /** Starts ranks 1 and up, and joins as rank 0, which the caller plays until it calls {@link #finish}. */
    public Communicator start() {
        startThreads(1);
        try {
            if (limit != null) {
                timer = Thread.ofPlatform()
                        .name(Threads.name(name, "timer", 0))
                        .daemon()
                        .start(this::keepTime);
            }
            return join(0).world();
        } catch (RuntimeException | Error e) {
            bootstraps.quit(0);
            threw(0, e);
            awaitEnd();
            throw e;
        }
    }

    /** Leaves as rank 0, waits for the other ranks, and throws the job's failure if it has one. */
    public void finish() {
        try {
            Objects.requireNonNull(ranks.get(0)).finish();
            returned();
        } catch (RuntimeException | Error e) {
            threw(0, e);
        }
        awaitEnd();
    }

    private void startThreads(int from) {
        for (int rank = from; rank < size; rank++) {
            int number = rank;
            try {
                threads[rank] = Thread.ofPlatform()
                        .name(Threads.name(name, "rank", rank))
                        .daemon()
                        .start(() -> live(number));
            } catch (VirtualMachineError noThread) {
                threw(rank, noThread);
                bootstraps.quit(rank);
                return;
            }
        }
    }

    private RankRuntime join(int number) {
        RankRuntime rank = Startup.join(bootstraps.of(number), config, providers, false);
        ranks.set(number, rank);
        RmaException why = stopped;
        if (why != null) {
            fail(number, why);
        }
        return rank;
    }

    private void live(int number) {
        try {
            // Linked before the rank exists, which nothing would release if that failed.
            RankFunction<T> noted = world -> {
                try {
                    return body.apply(world);
                } catch (Throwable thrown) {
                    reserve = null;
                    try {
                        // Noted before the others hear of it, so that nothing they throw in turn comes first.
                        threw(number, thrown);
                    } catch (Error noRoom) {
                        undescribed[number] = thrown;
                        decided = true;
                    }
                    throw thrown;
                }
            };
            results.set(number, join(number).run(noted));
            returned();
        } catch (Throwable thrown) {
            reserve = null;
            try {
                threw(number, thrown);
            } catch (Error noRoom) {
                undescribed[number] = undescribed[number] != null ? undescribed[number] : thrown;
                decided = true;
            }
        }
    }

    private synchronized void returned() {
        if (--running == 0) {
            allReturned = true;
            decide();
        }
    }

    private void threw(int rank, Throwable thrown) {
        if (!ending) {
            note(rank, thrown);
        }
        decide();
    }

    private synchronized void note(int rank, Throwable thrown) {
        RankRuntime joined = ranks.get(rank);
        Failure failure = joined != null ? joined.engine().failureOf(thrown) : Failure.of(rank, size, thrown, true);
        // A rank's own exception says most, and one that passes on the blame of another rank says least.
        int weight = !failure.isEcho() ? 3 : failure.rank() == rank ? 2 : 1;
        if (weight > firstWeight) {
            first = failure;
            firstWeight = weight;
        }
    }

    private void decide() {
        decided = true;
        LockSupport.unpark(awaiting);
        LockSupport.unpark(timer);
    }

    private void keepTime() {
        while (!decided && !isOverdue()) {
            LockSupport.parkNanos(Math.min(LOOK_NANOS, nanosLeft()));
        }
    }

    /** Waits until all ranks have returned or the job has failed, ends the threads, and throws the failure. */
    private void awaitEnd() {
        awaiting = Thread.currentThread();
        boolean interrupted = false;
        try {
            while (!decided && !isOverdue()) {
                interrupted |= Thread.interrupted();
                if (interrupted && failsOnInterrupt) {
                    String reason = "the thread that runs the job was interrupted (rma.interrupt=fail)";
                    stop(new RankFailedException(0, Kind.INTERRUPTED, reason, new InterruptedException()));
                } else {
                    LockSupport.parkNanos(Math.min(LOOK_NANOS, nanosLeft()));
                }
            }
            if (timer != null) {
                Threads.join(timer);
            }
            if (stopped == null && allReturned) {
                joinAll(Long.MAX_VALUE);
                return;
            }
            end(stopped == null ? GRACE_NANOS : 0);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        RmaException why = stopped;
        throw why != null ? why : failure().toException();
    }

    private long nanosLeft() {
        return limit == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(limit) - (System.nanoTime() - started);
    }

    /** Returns whether the time is up, having failed the job if so. */
    private boolean isOverdue() {
        if (nanosLeft() > 0) {
            return false;
        }
        stop(new RmaException("the job did not end within " + limit + whereabouts()));
        return true;
    }

    private Failure failure() {
        for (int number = 0; number < size; number++) {
            Throwable thrown = undescribed[number];
            if (thrown != null) {
                note(number, thrown);
            }
            // A rank that met an error before it heard of any failure began it, whatever others threw as it left.
            RankRuntime rank = ranks.get(number);
            Failure own = rank == null ? null : rank.engine().failure();
            if (own != null && own.cause() instanceof VirtualMachineError) {
                return own;
            }
        }
        Failure failure = Objects.requireNonNull(first);
        RankRuntime blamed = ranks.get(failure.rank());
        Failure own = failure.isEcho() && blamed != null ? blamed.engine().failure() : null;
        // A rank that failed without throwing, as by a fault in a handler, is the only one that has the cause.
        return own != null && own.rank() == failure.rank() && own.cause() != null && !own.isEcho() ? own : failure;
    }

    private String whereabouts() {
        StringBuilder text = new StringBuilder();
        for (int number = 0; number < size; number++) {
            RankRuntime rank = ranks.get(number);
            Thread thread = threads[number];
            List<String> waits =
                    rank == null ? List.of("start-up") : rank.engine().waits();
            text.append("\n  rank ").append(number);
            if (!waits.isEmpty()) {
                text.append(" waits for ").append(String.join(", and for ", waits));
            } else if (thread == null || thread.isAlive()) {
                text.append(" is running").append(thread == null ? "" : place(thread));
            } else {
                text.append(" has ended");
            }
        }
        return text.toString();
    }

    private static String place(Thread thread) {
        for (StackTraceElement frame : thread.getStackTrace()) {
            String type = frame.getClassName();
            if (!type.startsWith("java.") && !type.startsWith("jdk.") && !type.startsWith("io.rma4j.internal.")) {
                return " at " + frame;
            }
        }
        return "";
    }

    private void stop(RmaException why) {
        synchronized (this) {
            if (decided) {
                return;
            }
            stopped = why;
            decide();
        }
        bootstraps.quit(0);
        for (int number = 0; number < size; number++) {
            fail(number, why);
        }
    }

    private void fail(int number, RmaException why) {
        RankRuntime rank = ranks.get(number);
        if (rank != null) {
            Kind kind = why instanceof RankFailedException failed ? failed.kind() : Kind.ABORTED;
            rank.engine().fail(new Failure(number, kind, String.valueOf(why.getMessage()), why));
        }
    }

    /** Waits for the ranks of a failed job, and releases what those that will not end still hold. */
    private void end(long graceNanos) {
        joinAll(graceNanos);
        ending = true;
        for (Thread thread : threads) {
            if (thread != null) {
                thread.interrupt();
            }
        }
        joinAll(LAST_NANOS);
        for (int number = 0; number < size; number++) {
            RankRuntime rank = ranks.get(number);
            if (rank != null && !rank.hasLeft()) {
                String reason = "rank " + number + " was left behind by its failed job";
                rank.fail(new Failure(number, Kind.ABORTED, reason, null));
            }
        }
    }

    private void joinAll(long limitNanos) {
        long start = System.nanoTime();
        for (Thread thread : threads) {
            if (thread != null) {
                var _ = Threads.join(thread, limitNanos - (System.nanoTime() - start));
            }
        }
    }
}
