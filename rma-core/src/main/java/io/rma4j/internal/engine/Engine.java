package io.rma4j.internal.engine;

import io.rma4j.RankFailedException;
import io.rma4j.RankFailedException.Kind;
import io.rma4j.Settings;
import io.rma4j.Statistics;
import io.rma4j.internal.config.Setting;
import io.rma4j.internal.memory.Kernels;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.internal.topology.Links;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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
 * The store is also a fence, which takes some nanoseconds. So the shortest paths call {@link #unlock} instead, and store
 * only if that throws. Code that changes shared state in several steps without the lock has the same {@code catch}. Code
 * that lets go of the lock for a while uses {@link #letGo} and {@link #retake}.
 */
public final class Engine extends SpinLock {
    private static final long CLOSER_CHECK_NANOS = 1_000_000;

    /** Enough calls to take more stack than taking the lock does. */
    private static final int RESERVED_FRAMES = 64;

    private static final int MOST_POLLS_PER_PROGRESS = 64;

    /** An error that has left some state half changed. Storing one fails the job, from any thread. */
    public volatile @Nullable Error fault;

    final Outbox outbox;
    final Ending ending;

    private final int rank;
    private final Links links;
    private final int eagerLimit;
    private final String name;
    private final Contexts contexts = new Contexts();
    private final Kernels kernels;
    private final Context job;
    private final FailureDetector detector;
    private final Dispatcher dispatcher;
    private final Waits waits;
    private final List<Thread> inHandlers = new ArrayList<>(0);
    private final List<BooleanSupplier> pollers = new ArrayList<>(0);
    private volatile @Nullable Failure failure;
    private volatile boolean running = true;
    private volatile boolean tickDue;
    private volatile boolean hasBlamed;
    private int callerPolls;

    public Engine(Links links, Platform platform, Settings settings) {
        super(platform);
        this.rank = links.rank();
        this.links = links;
        this.eagerLimit =
                Math.toIntExact(settings.number(Setting.EAGER_LIMIT.key()).orElseThrow());
        this.name = settings.text(Setting.NAME.key()).orElse("");
        this.kernels = new Kernels(named(""));
        this.outbox = new Outbox(this);
        this.waits = new Waits(this, settings);
        this.job = new Context(this, "job");
        Duration timeout = settings.duration(Setting.PEER_TIMEOUT.key()).orElseThrow();
        this.detector = new FailureDetector(job, outbox, timeout);
        this.dispatcher = new Dispatcher(this, contexts, outbox, detector);
        this.ending = new Ending(this, contexts, detector, dispatcher, waits);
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
        return !ending.observed.isEmpty();
    }

    /** Returns the setting {@code rma.name}, or an empty text. */
    public String name() {
        return name;
    }

    /** Returns the library's logger. With no binding on the class path, the first call prints a warning. */
    public Logger logger() {
        return LoggerFactory.getLogger("io.rma4j");
    }

    /** Returns a line for the log, with the job's name in front if it has one. */
    public String named(String line) {
        return name.isEmpty() ? line : "job " + name + ": " + line;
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
        } catch (Error e) {
            fault = e;
            throw e;
        } finally {
            held = 0;
        }
    }

    /** Lets go of the lock in the middle of work, whose {@code finally} must call {@link #retake}. */
    public void letGo() {
        reserveStack();
        held = 0;
    }

    /** Takes the lock back. Its callers go on to release it, so no error may keep this thread from getting it. */
    public void retake() {
        while (true) {
            try {
                if (!tryLock()) {
                    lock();
                }
                return;
            } catch (VirtualMachineError e) {
                fault = e;
            }
        }
    }

    /** Overflows the stack now, if it has no room for {@link #retake}. */
    void reserveStack() {
        var _ = descend(RESERVED_FRAMES);
    }

    private static int descend(int frames) {
        return frames == 0 ? 0 : 1 + descend(frames - 1);
    }

    /** Takes the lock, and reserves a handle. Ranks that have made the same contexts so far may still differ in it. */
    public int reserveHandle() {
        lock();
        try {
            return contexts.reserve(rank);
        } catch (Error e) {
            fault = e;
            throw e;
        } finally {
            held = 0;
        }
    }

    public void bind(Context context) {
        contexts.bind(context);
    }

    /** Takes the lock, and binds a context. */
    public void register(Context context) {
        lock();
        try {
            bind(context);
        } finally {
            held = 0;
        }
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
        ending.lastTries.add(release);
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

    /** Notes that this thread runs a mailbox's handler until {@link #leaveHandler}. */
    public void enterHandler() {
        inHandlers.add(Thread.currentThread());
    }

    public void leaveHandler() {
        inHandlers.remove(Thread.currentThread());
    }

    public boolean isInHandler() {
        return !inHandlers.isEmpty() && inHandlers.contains(Thread.currentThread());
    }

    /**
     * Throws if this thread runs a mailbox's handler, where a call that waits for other ranks' calls could hang. The
     * caller holds no lock.
     */
    public void checkNotInHandler(String call) {
        // Only this thread adds and removes its own entry, so an empty list is proof enough without the lock.
        if (!inHandlers.isEmpty()) {
            locked(() -> {
                if (isInHandler()) {
                    // An error may have kept the thread from saying that it has left the handler.
                    checkRunning();
                    throw new IllegalStateException("rank " + rank
                            + ": a mailbox's handler may send and use windows, but may not call " + call);
                }
            });
        }
    }

    /** Polls until a condition holds. It throws if the job fails first. */
    public void await(Condition condition, long argument) {
        var _ = await(condition, argument, null, Platform.FOREVER);
    }

    /** Polls until a condition holds, or returns false once {@code limitNanos} have passed. It polls at least once. */
    public boolean await(Condition condition, long argument, long limitNanos) {
        return await(condition, argument, null, limitNanos);
    }

    /** Passes time, without the lock and without polling, until another thread of this rank has finished closing, or
     * an error may have stopped it from ever finishing. */
    public void idleUntil(BooleanSupplier finished) {
        for (long start = platform().nanoTime(); fault == null && !finished.getAsBoolean(); ) {
            idleSince(start);
        }
    }

    /** Passes a moment of such a wait, which began at {@code start}. */
    public void idleSince(long start) {
        platform().idle(platform().nanoTime() - start, CLOSER_CHECK_NANOS, links.blocking());
    }

    /** Serves other ranks and threads, for a caller whose long work under the lock may never have to wait. */
    public void pollAndYield() {
        var _ = pollForCaller();
        if (isWanted()) {
            waits.letOthersIn();
        }
    }

    /** Sends what can be sent now, without looking for input. */
    public void push() {
        try {
            if (outbox.hasUnsent() && isRunning() && outbox.pump()) {
                platform().wake();
            }
        } catch (RuntimeException e) {
            failLocked(faultOf(e));
        }
    }

    /**
     * Says that a call is about to return with long work under way, for which its caller may not poll. It costs a system
     * call, and needs no lock.
     */
    public void handOver() {
        platform().handOver(true);
    }

    /** Polls once, without the lock, on behalf of a caller that may be spinning on the result. */
    public void pollOnce() {
        callerPolls++;
        if (!serve()) {
            platform().pause();
        }
    }

    /** Serves a bounded amount of what has arrived, without the lock, on behalf of a caller that wants its core back. */
    public void progress() {
        callerPolls++;
        for (int polls = 0; polls < MOST_POLLS_PER_PROGRESS && serve(); polls++) {
            callerPolls++;
        }
    }

    /** Polls once, if the lock is free, and returns whether anything moved. */
    public boolean serve() {
        if (!tryLock()) {
            return false;
        }
        try {
            return poll();
        } catch (Error e) {
            fault = e;
            throw e;
        } finally {
            held = 0;
        }
    }

    /** Returns whether records wait to be pushed out. Without the lock it is a hint. */
    public boolean hasUnsent() {
        return outbox.hasUnsent();
    }

    /** Returns whether polls may find work that no arriving frame announces. Without the lock it is a hint. */
    public boolean needsPolling() {
        return outbox.hasUnsent() || !pollers.isEmpty() || dispatcher.stalled;
    }

    /** Returns whether a caller holds the lock or is polling in a wait. Without the lock it is a hint. */
    public boolean isAttended() {
        return held != 0 || waits.polling() > 0;
    }

    /** Returns whether a caller has polled for long, and will call {@link Platform#handOver} when it stops. No lock. */
    public boolean hasLongWait() {
        return waits.longWaits > 0;
    }

    /** Returns a number that changes whenever a caller polls. Without the lock it may be stale. */
    public int callerPolls() {
        return callerPolls;
    }

    /** Returns a number that changes whenever a frame is sent. Without the lock it may be stale. */
    public long framesSent() {
        return outbox.framesSent;
    }

    /** Asks the next poll, whoever makes it, to do the housekeeping. It needs no lock. */
    public void requestTick() {
        tickDue = true;
    }

    /** Takes the lock, and says what each resting thread waits for. */
    public List<String> waits() {
        lock();
        try {
            return waits.describe();
        } finally {
            held = 0;
        }
    }

    /** Takes the lock, and returns the counts so far. */
    public Statistics statistics() {
        lock();
        try {
            Duration waited = Duration.ofNanos(waits.waitedNanos);
            return new Statistics(
                    outbox.framesSent, outbox.bytesSent, dispatcher.framesReceived, dispatcher.bytesReceived, waited);
        } finally {
            held = 0;
        }
    }

    /** Takes the lock, and fails the job unless it has failed already. */
    public void fail(Failure why) {
        lock();
        try {
            recordFailure(why);
            var _ = ending.announceFailure();
        } catch (Error e) {
            fault = e;
            throw e;
        } finally {
            held = 0;
        }
    }

    /** Fails the job over an exception in the middle of a caller's own write, and returns what the caller throws. */
    public RuntimeException failedWrite(Throwable thrown) {
        return failLocked(faultOf(thrown));
    }

    /** Returns an exception that blames a rank of this job for a call that it will never make. It needs no lock. */
    public RankFailedException blame(int culprit, String message) {
        hasBlamed = true;
        return new RankFailedException(culprit, Kind.PROTOCOL, message, null);
    }

    /** Returns whom to blame for what this rank's program threw: itself, unless it passes on our blame. No lock. */
    public Failure failureOf(Throwable thrown) {
        return Failure.of(rank, hosts().ranks(), thrown, hasBlamed || hasFailed());
    }

    /** Returns why the job has failed, or null if it has not as far as this rank knows. It needs no lock. */
    public @Nullable Failure failure() {
        Error error = fault;
        Failure why = failure;
        return why == null && error != null ? faultOf(error) : why;
    }

    /** Notes that this rank has closed the world, so that others may leave at any time. */
    public void leave() {
        detector.leave();
    }

    /**
     * Takes the lock, delivers what other ranks still need from this one, and releases everything. If it throws an error,
     * calling it again goes on from there.
     *
     * @param orderly whether all ranks have closed the world
     */
    public void stop(boolean orderly) {
        lock();
        try {
            ending.stop(orderly);
        } catch (Error e) {
            fault = e;
            throw e;
        } finally {
            held = 0;
        }
    }

    boolean await(Condition condition, long argument, @Nullable Context unlessClosed, long limit) {
        return waits.await(condition, argument, unlessClosed, limit);
    }

    /** Polls on behalf of a caller, and returns whether anything moved. */
    boolean pollForCaller() {
        callerPolls++;
        return poll();
    }

    /** Returns whether the housekeeping is due, which it then no longer is. */
    boolean takeTick() {
        boolean due = tickDue;
        if (due) {
            tickDue = false;
        }
        return due;
    }

    void dropPollers() {
        pollers.clear();
    }

    /** Returns the failure that has been described already, which takes no memory. */
    @Nullable
    Failure describedFailure() {
        return failure;
    }

    /** Describes the failure for good, and returns it. The job must have failed. */
    Failure describeFailure() {
        Failure why = Objects.requireNonNull(failure());
        failure = why;
        return why;
    }

    boolean hasFailed() {
        return failure != null || fault != null;
    }

    RuntimeException endedError() {
        Failure why = failure();
        return why != null ? why.toException() : new IllegalStateException("rank " + rank + ": the world is closed");
    }

    /** Fails the job unless it has failed already, and returns what a caller throws. */
    RuntimeException failLocked(Failure why) {
        recordFailure(why);
        var _ = ending.announceFailure();
        return endedError();
    }

    /** Notes a failure. The current poll acts on it when it ends, as queues may be in use until then. */
    public void recordFailure(Failure why) {
        if (running && failure == null) {
            // What follows an error is most likely its consequence.
            failure = fault == null ? why : failure();
            markEnded();
        }
    }

    /** Describes an error, or an exception from a handler or a queued transfer, which has no caller to go to. */
    Failure faultOf(Throwable thrown) {
        String doing = thrown instanceof OutOfMemoryError || thrown instanceof StackOverflowError
                ? ""
                : " to serve a transfer";
        String hint = thrown instanceof IllegalStateException
                ? " (was the arena of exposed or borrowed memory closed before free or await?)"
                : "";
        return new Failure(rank, Kind.THREW, "rank " + rank + " failed" + doing + hint + ": " + thrown, thrown);
    }

    void markEnded() {
        // In this order, or a thread that has been told of the failure could still take a path that skips the check.
        contexts.markEnded();
        running = false;
        waits.unparkAll();
    }

    boolean poll() {
        assert held != 0 : "rank " + rank + " polls without the lock, on " + Thread.currentThread();

        if (!isRunning()) {
            return ending.announceFailure();
        }
        boolean moved = false;
        try {
            moved = outbox.hasUnsent() && outbox.pump();
            moved |= links.poll(dispatcher);
            moved |= dispatcher.advanced;
            dispatcher.advanced = false;
            for (int i = pollers.size() - 1; i >= 0 && isRunning(); i--) {
                moved |= pollers.get(i).getAsBoolean();
            }
            if (takeTick()) {
                dispatcher.stalled = false;
                links.tick();
                detector.tick();
            }
            if (moved && outbox.hasUnsent() && isRunning()) {
                outbox.pump();
            }
        } catch (RuntimeException e) {
            recordFailure(faultOf(e));
        } catch (Error e) {
            fault = e;
            throw e;
        }
        moved |= !running && ending.announceFailure();
        if (moved) {
            platform().wake();
        }
        return moved;
    }
}
