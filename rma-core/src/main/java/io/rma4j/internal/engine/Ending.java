package io.rma4j.internal.engine;

import io.rma4j.internal.topology.Links;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The end of a rank's progress: telling its peers of a failure, and stopping. It needs the progress lock. */
final class Ending {
    /** How long a failed rank tries to pass on the news before it leaves. */
    private static final long LINGER_NANOS = 500_000_000;

    /** The unfinished requests that have futures, which must end even if nobody waits. */
    final Set<Completion> observed = new LinkedHashSet<>(0);

    /** See {@link Engine#whenStopped}. */
    final List<BooleanSupplier> lastTries = new ArrayList<>(0);

    private final Engine engine;
    private final Outbox outbox;
    private final Links links;
    private final Contexts contexts;
    private final FailureDetector detector;
    private final Dispatcher dispatcher;
    private final Waits waits;
    private final int[] children;

    private boolean failureAnnounced;
    private boolean announcesBriefly;
    private boolean stopped;

    Ending(Engine engine, Contexts contexts, FailureDetector detector, Dispatcher dispatcher, Waits waits) {
        this.engine = engine;
        this.outbox = engine.outbox;
        this.links = engine.links();
        this.contexts = contexts;
        this.detector = detector;
        this.dispatcher = dispatcher;
        this.waits = waits;
        this.children = engine.job().group().children();
    }

    boolean isStopped() {
        return stopped;
    }

    /** See {@link Engine#stop}. */
    void stop(boolean orderly) {
        if (!stopped) {
            linger(orderly);
            engine.markEnded();
            stopped = true;
        }
        outbox.discard();
        try {
            // First, since other ranks may be able to write to windows for as long as a transport is open.
            links.close(orderly && engine.fault == null);
        } finally {
            finishObserved();
            contexts.releaseAll();
            while (!lastTries.isEmpty()) {
                var _ = lastTries.getLast().getAsBoolean();
                lastTries.removeLast();
            }
        }
    }

    /**
     * Does what is left of failing: drops all that is unsent, tells the peers, and ends the futures. Each step may be
     * repeated, so after an error the next poll tries again, and then in a way that needs no memory.
     *
     * @return whether anything moved
     */
    boolean announceFailure() {
        if (stopped || !engine.hasFailed()) {
            return false;
        }
        boolean moved = !failureAnnounced;
        try {
            if (!failureAnnounced) {
                engine.markEnded();
                outbox.discard();
                engine.dropPollers();
                Error obstacle = engine.fault;
                if (announcesBriefly && obstacle != null) {
                    detector.announceBriefly(engine.describedFailure(), obstacle);
                } else {
                    detector.announce(engine.describeFailure());
                }
                failureAnnounced = true;
            }
            moved |= outbox.pump();
            // The dispatcher drops what arrives, which makes room for peers that have not heard yet.
            moved |= links.poll(dispatcher);
            if (engine.takeTick()) {
                links.tick();
            }
        } catch (RuntimeException ignored) {
            // A transport that is too broken to carry the news will have this rank reported as lost.
        } catch (Error e) {
            engine.fault = engine.fault == null ? e : engine.fault;
            failureAnnounced = false;
            moved = !announcesBriefly;
            announcesBriefly = true;
            return moved;
        }
        finishObserved();
        if (moved) {
            engine.platform().wake();
        }
        return moved;
    }

    private void finishObserved() {
        while (!observed.isEmpty()) {
            observed.iterator().next().finish(engine.endedError());
        }
    }

    /** Pushes out the last records. After an orderly end only the ranks below this one in the tree need any. */
    private void linger(boolean orderly) {
        long start = engine.platform().nanoTime();
        while (true) {
            boolean moved = engine.poll();
            long waited = engine.platform().nanoTime() - start;
            boolean inOrder = orderly && engine.isRunning();
            boolean needed =
                    !inOrder && waited < LINGER_NANOS && (outbox.hasUnsent() || engine.hasFailed() != failureAnnounced);
            for (int child : children) {
                needed |= inOrder && !outbox.peer(child).isDrained();
            }
            if (!needed) {
                return;
            }
            if (!moved) {
                waits.idle(waited, LINGER_NANOS);
            }
        }
    }
}
