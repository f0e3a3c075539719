package io.rma4j.internal.window;

import static io.rma4j.internal.observer.Observer.EVERYONE;

import io.rma4j.FenceHint;
import io.rma4j.LockHint;
import io.rma4j.LockMode;
import io.rma4j.internal.engine.Platform;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.trace.Trace;
import io.rma4j.internal.window.direct.DirectRoute;
import io.rma4j.internal.window.epoch.Epochs.Mode;
import io.rma4j.internal.window.epoch.Fence;
import io.rma4j.internal.window.epoch.Locks;
import io.rma4j.internal.window.epoch.PostStart;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A window: its memory, its epochs and its closing. Its operations are in the classes that it extends. */
class EngineWindow extends WindowOverloads {
    private final ResourceOwner owner;
    private final MemorySegment local;
    private final boolean dynamic;

    private final Fence fence;
    private final PostStart postStart;
    private final Locks locks;

    EngineWindow(WindowRoutes routes, ResourceOwner owner) {
        super(routes);

        this.owner = owner;
        MemorySegment own = routes.memory.data(context.rank());
        this.dynamic = own == null;
        this.local = own == null ? Buffer.NONE.memory() : own;

        this.fence = new Fence(routes, routes.target, routes.allMapped ? routes.memory.header(0) : null);
        this.postStart = new PostStart(routes, epochs);
        this.locks = new Locks(routes, epochs);
    }

    @Override
    public MemorySegment local() {
        routes.checkNotClosed();
        return reveal(context.rank(), 0, local);
    }

    @Override
    public long length(int rank) {
        routes.checkNotClosed();
        context.checkRank(rank, "rank asked about");
        return routes.bytesAt(rank) >> element.shift();
    }

    @Override
    public Optional<MemorySegment> mapped(int rank) {
        routes.checkNotClosed();
        context.checkRank(rank, "rank asked about");
        MemorySegment memory = routes.to(rank).mapped();
        return memory == null ? Optional.empty() : Optional.of(reveal(rank, 0, memory));
    }

    @Override
    public void fence() {
        fence(false, false);
    }

    @Override
    public void fence(FenceHint... hints) {
        boolean noPrecede = false;
        boolean noSucceed = false;
        for (FenceHint hint : hints) {
            noPrecede |= Objects.requireNonNull(hint, "hint") == FenceHint.NO_PRECEDE;
            noSucceed |= hint == FenceHint.NO_SUCCEED;
        }
        fence(noPrecede, noSucceed);
    }

    private void fence(boolean noPrecede, boolean noSucceed) {
        try (ObservedCall call = context.observe(CallType.FENCE, "fence", EVERYONE)) {
            Trace.Call event = beginEpochCall();
            if (postStart.isExposed()) {
                throw epochs.misplaced("fence is not allowed while this rank has posted; await first");
            }
            Mode ended = epochs.beforeFence(noPrecede);
            finishWrites();
            routes.endAccess();
            fence.synchronise();
            epochs.move(ended, noSucceed ? Mode.NONE : Mode.FENCE_IDLE, "fence");
            Trace.end(event, engine.name(), engine.rank(), "fence", Trace.EVERYONE);
            call.succeeded();
            reportRefusals();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    @Override
    public void post(int... origins) {
        try (ObservedCall call = context.observe(CallType.POST, "post", EVERYONE)) {
            call.names(origins);
            engine.lock();
            try {
                routes.checkOpen();
                postStart.post(origins);
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
            call.succeeded();
        }
    }

    @Override
    public void start(int... targets) {
        try (ObservedCall call = context.observe(CallType.START, "start", EVERYONE)) {
            call.names(targets);
            Trace.Call event = beginEpochCall();
            engine.lock();
            try {
                postStart.start(targets);
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
            Trace.end(event, engine.name(), engine.rank(), "start", Trace.EVERYONE);
            call.succeeded();
        }
    }

    @Override
    public void complete() {
        try (ObservedCall call = context.observe(CallType.COMPLETE, "complete", EVERYONE)) {
            Trace.Call event = beginEpochCall();
            postStart.checkStarted();
            finishWrites();
            engine.lock();
            try {
                postStart.complete();
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
            Trace.end(event, engine.name(), engine.rank(), "complete", Trace.EVERYONE);
            call.succeeded();
        }
        reportRefusals();
    }

    @Override
    public void await() {
        try (ObservedCall call = context.observe(CallType.AWAIT, "await", EVERYONE)) {
            Trace.Call event = beginEpochCall();
            engine.lock();
            try {
                postStart.await();
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
            Trace.end(event, engine.name(), engine.rank(), "await", Trace.EVERYONE);
            call.succeeded();
        }
    }

    @Override
    public boolean tryAwait() {
        boolean completed;
        try (ObservedCall _ = context.observe(CallType.POLL, "tryAwait", EVERYONE)) {
            engine.pollOnce();
            engine.lock();
            try {
                routes.checkOpen();
                completed = postStart.haveAllCompleted();
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
        }
        if (completed) {
            await();
        }
        return completed;
    }

    @Override
    public void lock(int target, LockMode mode) {
        boolean exclusive = isExclusive(mode);
        DirectRoute known = directTo(target);
        if (known == null || !locks.lockIfFree(known, exclusive)) {
            var _ = lock(target, exclusive, Platform.FOREVER, "lock");
        }
    }

    @Override
    public boolean tryLock(int target, LockMode mode, Duration limit) {
        return lock(target, isExclusive(mode), Math.max(0, TimeUnit.NANOSECONDS.convert(limit)), "tryLock");
    }

    private static boolean isExclusive(LockMode mode) {
        return Objects.requireNonNull(mode, "mode") == LockMode.EXCLUSIVE;
    }

    private boolean lock(int target, boolean exclusive, long limitNanos, String name) {
        try (ObservedCall call =
                context.observe(exclusive ? CallType.LOCK_EXCLUSIVE : CallType.LOCK_SHARED, name, target)) {
            Route route = routeIfOpen(target);
            Trace.Call event = Trace.begin(Trace.Kind.EPOCH);
            boolean granted = locks.lock(route, exclusive, limitNanos);
            Trace.end(event, engine.name(), engine.rank(), name, target);
            if (granted) {
                call.succeeded();
            }
            return granted;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    @Override
    public void unlock(int target) {
        DirectRoute known = directTo(target);
        if (known != null) {
            locks.unlock(known);
        } else {
            unlockAndReport(routeIfOpen(target));
        }
    }

    private void unlockAndReport(Route route) {
        try (ObservedCall call = context.observe(CallType.UNLOCK, "unlock", route.rank)) {
            Trace.Call event = Trace.begin(Trace.Kind.EPOCH);
            locks.unlock(route);
            Trace.end(event, engine.name(), engine.rank(), "unlock", route.rank);
            call.succeeded();
        }
        Routes.reportRefusal(route);
    }

    @Override
    public void lockAll() {
        lockAll(true);
    }

    @Override
    public void lockAll(LockHint... hints) {
        boolean noCheck = false;
        for (LockHint hint : hints) {
            noCheck |= Objects.requireNonNull(hint, "hint") == LockHint.NO_CHECK;
        }
        lockAll(!noCheck);
    }

    private void lockAll(boolean takesLocks) {
        try (ObservedCall call = context.observe(CallType.LOCK_SHARED, "lockAll", EVERYONE)) {
            Trace.Call event = beginEpochCall();
            locks.lockAll(takesLocks);
            Trace.end(event, engine.name(), engine.rank(), "lockAll", Trace.EVERYONE);
            call.succeeded();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    @Override
    public void unlockAll() {
        try (ObservedCall call = context.observe(CallType.UNLOCK, "unlockAll", EVERYONE)) {
            Trace.Call event = beginEpochCall();
            locks.unlockAll();
            Trace.end(event, engine.name(), engine.rank(), "unlockAll", Trace.EVERYONE);
            call.succeeded();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
        reportRefusals();
    }

    @Override
    public void flush(int target) {
        DirectRoute known = directTo(target);
        if (known != null && known.isLocked()) {
            known.flush();
        } else {
            checkAndFlush(routes.to(target));
        }
        VarHandle.fullFence();
    }

    private void checkAndFlush(Route route) {
        try (ObservedCall call = context.observe(CallType.FLUSH, "flush", route.rank)) {
            epochs.requireLocked(route, "flush");
            engine.checkRunning();
            route.beginAccess(true);
            route.flush();
            call.succeeded();
        }
        Routes.reportRefusal(route);
    }

    @Override
    public void flushAll() {
        try (ObservedCall call = context.observe(CallType.FLUSH, "flushAll", EVERYONE)) {
            routes.checkOpen();
            epochs.requireAnyLock("flushAll");
            routes.flushAll();
            call.succeeded();
        }
        reportRefusals();
    }

    @Override
    public void sync() {
        try (ObservedCall call = context.observe(CallType.SYNC, "sync", EVERYONE)) {
            routes.checkOpen();
            routes.applyDeferred();
            if (!routes.allMapped) {
                // A program that spins on local() is waiting for a handler.
                engine.pollOnce();
            }
            VarHandle.fullFence();
            call.succeeded();
        }
    }

    @Override
    public void free() {
        try (ObservedCall call = context.observe(CallType.FREE, "free", EVERYONE)) {
            try {
                close();
            } finally {
                awaitAllClosed();
            }
            call.succeeded();
        }
    }

    @Override
    public void close() {
        try (ObservedCall _ = context.observe(CallType.CLOSE, "close window", EVERYONE)) {
            Mode last = refuseOperations();
            if (last == Mode.CLOSED) {
                engine.idleUntil(context.closing()::isClosed);
                return;
            }
            try {
                if (engine.isRunning()) {
                    routes.flushAll();
                    locks.dropAll(last);
                }
            } finally {
                announceClosing();
                owner.disown(this);
            }
            reportRefusals();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    /** Tells the observer, if there is one, that the program can now load and store a rank's memory from an offset on. */
    final MemorySegment reveal(int rank, long offset, MemorySegment memory) {
        Observer observer = context.observer();
        if (observer != null) {
            observer.reveals(rank, offset, memory);
        }
        return memory;
    }

    private void awaitAllClosed() {
        engine.lock();
        try {
            if (!context.closing().haveAllClosed()) {
                new FreeWait(context).await();
            }
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    private void announceClosing() {
        engine.lock();
        try {
            context.closing().close(fence.finished());
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    /** Returns the mode that this ends. */
    private Mode refuseOperations() {
        engine.lock();
        try {
            routes.close();
            postStart.revoke();
            return epochs.close();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    private Route routeIfOpen(int target) {
        routes.checkOpen();
        return routes.to(target);
    }

    private Trace.@Nullable Call beginEpochCall() {
        routes.checkOpen();
        return Trace.begin(Trace.Kind.EPOCH);
    }

    private void finishWrites() {
        if (dynamic) {
            // Only a flush tells an origin that the target has refused a write.
            routes.flushAll();
        } else {
            routes.applyDeferred();
        }
    }

    private void reportRefusals() {
        if (dynamic) {
            routes.reportRefusals();
        }
    }
}
