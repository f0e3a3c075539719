package io.rma4j.internal.engine;

import io.rma4j.RankFailedException;
import io.rma4j.Settings;
import io.rma4j.internal.config.Setting;
import io.rma4j.internal.memory.Kernels;
import io.rma4j.internal.topology.Group;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.internal.topology.Links;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's progress. Whoever holds the progress lock polls the transports and runs handlers: a caller that waits, or
 * else the platform's background thread. Protocols use it like a monitor, in which {@link #await} lets go of the lock
 * while it rests. Methods need the lock unless they say otherwise.
 *
 * <p>Any call or allocation may throw an {@link Error}, and leave a protocol's state half changed. That must fail the
 * job, and the heap or the stack may be too full for any further call. So the lock is always used like this:
 *
 * {@snippet :
 * engine.lock();
 * try {
 *     work();
 * } catch (Error e) {
 *     engine.fault = e;
 *     throw e;
 * } finally {
 *     engine.held = 0;
 * }
 * }
 *
 * Code that changes shared state in several steps without the lock has the same {@code catch}.
 */
public final class Engine extends SpinLock {
    /** How long a failed rank tries to pass on the news before it leaves. */
    private static final long LINGER_NANOS = 500_000_000;

    private static final long CLOSER_CHECK_NANOS = 1_000_000;

    /** An error that has left some state half changed. Storing one fails the job, from any thread. */
    public volatile @Nullable Error fault;

    /** The unfinished requests that have futures, which must end even if nobody waits. */
    final Set<Completion> observed = new LinkedHashSet<>(0);

    private final int rank;
    private final Links links;
    private final int eagerLimit;
    final Outbox outbox;
    private final Contexts contexts = new Contexts();
    private final Kernels kernels = new Kernels();
    private final Context job;
    private final FailureDetector detector;
    private final Dispatcher dispatcher;
    private final Waits waits;
    private final List<BooleanSupplier> pollers = new ArrayList<>(0);
    private final List<BooleanSupplier> lastTries = new ArrayList<>(0);
    private volatile @Nullable Failure failure;
    private volatile boolean running = true;
    private volatile boolean tickDue;
    private volatile boolean hasBlamed;
    private boolean failureAnnounced;
    private boolean stopped;
    private int callerPolls;

    public Engine(Links links, Platform platform, Settings settings) {
        super(platform);
        this.rank = links.rank();
        this.links = links;
        this.eagerLimit =
                Math.toIntExact(settings.number(Setting.EAGER_LIMIT.key()).orElseThrow());
        this.outbox = new Outbox(links, eagerLimit);
        long warning =
                settings.duration(Setting.WAIT_WARNING.key()).orElseThrow().toNanos();
        this.waits = new Waits(rank, platform, this, links.blocking(), warning);
        this.job = new Context(this, "job");
        Duration timeout = settings.duration(Setting.PEER_TIMEOUT.key()).orElseThrow();
        this.detector = new FailureDetector(job, outbox, timeout);
        this.dispatcher = new Dispatcher(this, contexts, outbox, detector);
        contexts.bind(job);
    }

    /** Returns the rank in the world. Like the other plain facts here, it needs no lock. */
    public int rank() {
        return rank;
    }

    /** Returns the context for records that concern the whole job. */
    public Context job() {
        return job;
    }

    /** Returns whether a request is unfinished that has a future, and so may yet run the program's code. */
    public boolean hasPendingFutures() {
        return !observed.isEmpty();
    }

    public Kernels kernels() {
        return kernels;
    }

    public Hosts hosts() {
        return links.hosts();
    }

    public Links links() {
        return links;
    }

    public int eagerLimit() {
        return eagerLimit;
    }

    /** Takes the lock, and runs an action that is not on a hot path. */
    public void locked(Runnable action) {
        lock();
        try {
            action.run();
        } finally {
            unlock();
        }
    }

    /** Takes the lock, and reserves a handle. Ranks that have made the same contexts so far may still differ in it. */
    public int reserveHandle() {
        lock();
        try {
            return contexts.reserve(rank);
        } finally {
            unlock();
        }
    }

    public void bind(Context context) {
        contexts.bind(context);
    }

    public void releaseHandle(int handle) {
        contexts.release(handle);
    }

    /** Adds work for every poll, which returns whether it moved anything, until it is removed. */
    public void addPoller(BooleanSupplier poller) {
        pollers.add(poller);
    }

    public void removePoller(BooleanSupplier poller) {
        pollers.remove(poller);
    }

    /** Adds a last try at freeing something that was still in use when its time came. */
    public void whenStopped(BooleanSupplier release) {
        lastTries.add(release);
    }

    /** Returns whether the job has not failed and the engine has not stopped. It needs no lock. */
    public boolean isRunning() {
        return running && fault == null;
    }

    /** Throws unless {@link #isRunning}. It needs no lock. */
    public void checkRunning() {
        if (!isRunning()) {
            throw endedError();
        }
    }

    /** Polls until a condition holds. It throws if the job fails first. */
    public void await(Condition condition, long argument) {
        await(condition, argument, null);
    }

    /** Passes time, without the lock and without polling, until another thread of this rank has finished closing. */
    public void idleUntil(BooleanSupplier finished) {
        long start = platform().nanoTime();
        while (!finished.getAsBoolean()) {
            platform().idle(platform().nanoTime() - start, CLOSER_CHECK_NANOS, links.blocking());
        }
    }

    /** Serves other ranks and threads, for a caller whose long work under the lock may never have to wait. */
    public void pollAndYield() {
        callerPolls++;
        var _ = poll();
        if (isWanted()) {
            unlock();
            try {
                platform().pause();
            } finally {
                lock();
            }
        }
    }

    /** Sends what can be sent now, without looking for input. */
    public void push() {
        try {
            if (running && outbox.pump()) {
                platform().wake();
            }
        } catch (RuntimeException | Error e) {
            failLocked(faultOf(e));
        }
    }

    /** Polls once, without the lock, on behalf of a caller that may be spinning on the result. */
    public void pollOnce() {
        callerPolls++;
        if (!serve()) {
            platform().pause();
        }
    }

    /** Polls once in the background, if the lock is free, and returns whether anything moved. */
    public boolean serve() {
        if (!tryLock()) {
            return false;
        }
        try {
            return poll();
        } finally {
            unlock();
        }
    }

    /** Returns whether records wait to be pushed out. Without the lock it is a hint. */
    public boolean hasUnsent() {
        return outbox.hasUnsent();
    }

    /** Takes the lock, and says what each resting thread waits for. */
    public List<String> waits() {
        lock();
        try {
            return waits.describe();
        } finally {
            unlock();
        }
    }

    /** Takes the lock, and fails the job unless it has failed already. */
    public void fail(Failure why) {
        locked(() -> failLocked(why));
    }

    /** Fails the job over an exception in the middle of a caller's own write, and returns what the caller throws. */
    public RuntimeException failedWrite(Throwable fault) {
        return failLocked(faultOf(fault));
    }

    /** Fails the job unless it has failed already, and returns what a caller throws. */
    RuntimeException failLocked(Failure why) {
        recordFailure(why);
        announceFailure();
        return endedError();
    }

    /** Returns an exception that blames a rank of this job. It needs no lock. */
    public RankFailedException blame(int culprit, String message) {
        hasBlamed = true;
        return new RankFailedException(culprit, message, null);
    }

    /** Returns whom to blame for what this rank's program threw: itself, unless it passes on our blame. No lock. */
    public Failure failureOf(Throwable thrown) {
        return Failure.of(rank, hosts().ranks(), thrown, hasBlamed || failure != null);
    }

    /** Notes that this rank has closed the world, so that others may leave at any time. */
    public void leave() {
        detector.leave();
    }

    /**
     * Takes the lock, delivers what other ranks still need from this one, and releases everything.
     *
     * @param orderly whether all ranks have closed the world
     */
    public void stop(boolean orderly) {
        locked(() -> {
            if (stopped) {
                return;
            }
            linger(orderly);
            markEnded();
            stopped = true;
            outbox.discard();
            finishObserved();
            try {
                contexts.releaseAll();
                lastTries.removeIf(BooleanSupplier::getAsBoolean);
            } finally {
                links.close(orderly);
            }
        });
    }

    void await(Condition condition, long argument, @Nullable Context unlessClosed) {
        Waits.Wait wait = null;
        int spins = platform().spins();
        boolean moved = false;
        try {
            for (int turn = 0; !condition.isMet(argument); turn++) {
                if (unlessClosed != null) {
                    unlessClosed.checkOpen();
                }
                checkRunning();
                if (turn >= spins || (turn > 0 && isWanted())) {
                    wait = wait != null ? wait : waits.begin(condition, argument);
                    waits.rest(wait, condition, moved);
                    // After a fruitless bout, one poll between rests is enough.
                    turn = moved ? 0 : spins - 1;
                    moved = false;
                }
                callerPolls++;
                moved |= poll();
            }
        } catch (IllegalStateException e) {
            // A condition may read memory that another thread has released on leaving a failed job.
            throw stopped ? endedError() : e;
        } finally {
            if (wait != null) {
                waits.end(wait);
            }
        }
    }

    /** Returns a number that changes whenever a caller polls. Without the lock it may be stale. */
    public int callerPolls() {
        return callerPolls;
    }

    /** Asks the next poll, whoever makes it, to do the housekeeping. It needs no lock. */
    public void requestTick() {
        tickDue = true;
    }

    boolean hasFailed() {
        return failure != null;
    }

    RuntimeException endedError() {
        Failure why = failure == null && fault != null ? faultOf(fault) : failure;
        return why != null ? why.toException() : new IllegalStateException("rank " + rank + ": the world is closed");
    }

    /** Notes a failure. The current poll acts on it when it ends, as queues may be in use until then. */
    void recordFailure(Failure why) {
        if (running) {
            failure = why;
            markEnded();
        }
    }

    private void markEnded() {
        // In this order, or a thread that has been told of the failure could still take a path that skips the check.
        contexts.markEnded();
        running = false;
    }

    /** Describes an exception from a handler or a queued transfer, which has no caller to go to. */
    Failure faultOf(Throwable fault) {
        String hint = fault instanceof IllegalStateException
                ? " (was the arena of exposed or borrowed memory closed before free or await?)"
                : "";
        return new Failure(rank, "rank " + rank + " failed to serve a transfer" + hint + ": " + fault, fault);
    }

    private boolean poll() {
        if (stopped) {
            return false;
        }
        if (fault != null && running) {
            recordFailure(faultOf(fault));
        }
        boolean moved = false;
        try {
            moved = outbox.hasUnsent() && outbox.pump();
            moved |= links.poll(dispatcher);
            moved |= dispatcher.advanced;
            dispatcher.advanced = false;
            for (int i = pollers.size() - 1; i >= 0; i--) {
                moved |= pollers.get(i).getAsBoolean();
            }
            if (tickDue) {
                tickDue = false;
                links.tick();
                detector.tick();
            }
            if (moved && outbox.hasUnsent() && running) {
                outbox.pump();
            }
        } catch (RuntimeException | Error e) {
            recordFailure(faultOf(e));
        }
        moved |= !running && announceFailure();
        if (moved) {
            platform().wake();
        }
        return moved;
    }

    private boolean announceFailure() {
        Failure why = failure;
        if (why == null || failureAnnounced || stopped) {
            return false;
        }
        failureAnnounced = true;
        outbox.discard();
        pollers.clear();
        detector.announce(why);
        finishObserved();
        poll();
        platform().wake();
        return true;
    }

    private void finishObserved() {
        List.copyOf(observed).forEach(request -> request.finish(endedError()));
    }

    /** Pushes out the last records. After an orderly end only the ranks below this one in the tree need any. */
    private void linger(boolean orderly) {
        int[] children = Group.all(rank, hosts().ranks()).children();
        long start = platform().nanoTime();
        while (true) {
            boolean moved = poll();
            long waited = platform().nanoTime() - start;
            boolean needed = !(orderly && running) && outbox.hasUnsent() && waited < LINGER_NANOS;
            for (int child : children) {
                needed |= orderly && running && !outbox.peer(child).isDrained();
            }
            if (!needed) {
                return;
            }
            unlock();
            try {
                if (!moved) {
                    platform().idle(waited, LINGER_NANOS, links.blocking());
                }
            } finally {
                lock();
            }
        }
    }
}
