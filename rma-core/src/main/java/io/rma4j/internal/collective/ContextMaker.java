package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Failure;
import io.rma4j.internal.topology.RankValues;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes one communicator, window or mailbox, on all ranks or none. A problem of one rank is thrown by all, and does not
 * break the parent communicator. Each rank states some numbers, its <em>facts</em>. They are reduced first, and only those
 * that differ are gathered, so that the common case costs each rank log P messages and constant memory.
 */
public abstract class ContextMaker<T> {
    private static final int NO_HANDLE = -1;

    // How a problem travels: the kind of exception, and then its message.
    private static final int MAX_TEXT = 1024;
    private static final byte ARGUMENT = 1;
    private static final byte STATE = 2;

    protected final CollectiveCalls collectives;
    protected final Context parent;
    protected final Engine engine;

    /** What has gone wrong on this rank alone. {@link #build} stores it here, and goes on with its collectives. */
    protected @Nullable RuntimeException problem;

    private final CollectiveKind call;

    /** The facts of the subclass, and then this rank's handle. */
    private final long[] facts;

    /** For each fact, its least value and the complement of its greatest; and then the lowest rank with a problem. */
    private final long[] least;

    private int handle = NO_HANDLE;

    protected ContextMaker(CollectiveCalls collectives, CollectiveKind call, int factCount) {
        this.collectives = collectives;
        this.parent = collectives.context();
        this.engine = parent.engine();
        this.call = call;
        this.facts = new long[factCount + 1];
        this.least = new long[2 * facts.length + 1];
        parent.checkOpen();
    }

    /** Checks this rank's arguments and fills in its facts, with no collective. What it throws, all ranks throw. */
    protected abstract void prepare(long[] facts);

    /**
     * Makes this rank's part, and binds its context. It throws only what all ranks throw, and returns null only if some
     * rank has a {@link #problem}.
     */
    protected abstract @Nullable T build(RankValues handles);

    /** Undoes {@link #build}, or as much of it as has run, with the progress lock. */
    protected void undo() {}

    /** Returns once every rank has bound the new context, so that records may be sent to it. */
    public final T make() {
        T made = null;
        try {
            agree();
            T built = build(byRank(facts.length - 1));
            conclude();
            made = Objects.requireNonNull(built);
            return made;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            if (made == null && handle != NO_HANDLE) {
                engine.locked(() -> {
                    undo();
                    engine.releaseHandle(handle);
                });
            }
        }
    }

    protected final long least(int fact) {
        return least[2 * fact];
    }

    protected final long greatest(int fact) {
        return ~least[2 * fact + 1];
    }

    /** Returns a fact of every rank. It is collective. */
    protected final RankValues byRank(int fact) {
        if (least(fact) == greatest(fact)) {
            return new RankValues(facts[fact]);
        }
        long[] all = new long[parent.size()];
        collectives.allGather(call, MemorySegment.ofArray(new long[] {facts[fact]}), MemorySegment.ofArray(all), null);
        return new RankValues(all);
    }

    private void agree() {
        try {
            prepare(facts);
            handle = engine.reserveHandle();
        } catch (RuntimeException e) {
            problem = e;
        }
        facts[facts.length - 1] = handle;
        for (int i = 0; i < facts.length; i++) {
            least[2 * i] = facts[i];
            least[2 * i + 1] = ~facts[i];
        }
        least[least.length - 1] = rankIfFailed();
        collectives.minimise(call, least);
        long failed = least[least.length - 1];
        if (failed < parent.size()) {
            throw shareProblem((int) failed);
        }
    }

    private void conclude() {
        long failed;
        try {
            failed = collectives.allReduce(Element.LONG, rankIfFailed(), Op.MIN);
        } catch (IllegalStateException closed) {
            // Other ranks may have got through, and would wait for ever for this one in what they made.
            String reason =
                    "rank " + engine.rank() + " closed a communicator while another thread was in " + call.label;
            engine.fail(new Failure(engine.rank(), RankFailedException.Kind.PROTOCOL, reason, closed));
            throw closed;
        }
        if (failed < parent.size()) {
            RuntimeException shared = shareProblem((int) failed);
            // A rank may have died after it agreed, and taken with it the memory that another could then not map.
            // This step cannot end without that rank, so its death is thrown in place of the consequence.
            collectives.minimise(call, new long[1]);
            throw shared;
        }
    }

    private int rankIfFailed() {
        return problem == null ? parent.size() : parent.rank();
    }

    /** Returns what to throw: this rank's own problem, or one like that of the lowest rank that has one. */
    private RuntimeException shareProblem(int failed) {
        byte[] note = new byte[1 + MAX_TEXT];
        if (problem != null) {
            byte[] text = String.valueOf(problem.getMessage()).getBytes(StandardCharsets.UTF_8);
            System.arraycopy(text, 0, note, 1, Math.min(text.length, MAX_TEXT));
            note[0] = problem instanceof IllegalArgumentException
                    ? ARGUMENT
                    : problem instanceof IllegalStateException ? STATE : 0;
        }
        MemorySegment bytes = MemorySegment.ofArray(note);
        collectives.run(new Collective(CollectiveKind.BROADCAST, bytes, bytes)
                .rootedAt(failed)
                .partOf(call));
        if (problem != null) {
            return problem;
        }
        String text = new String(Arrays.copyOfRange(note, 1, note.length), StandardCharsets.UTF_8).trim();
        String message = text.startsWith("rank ") ? text : "rank " + failed + ": " + text;
        // The cause tells a job that ends over this copy which rank it began at.
        Throwable cause = engine.blame(parent.group().member(failed), message);
        return switch (note[0]) {
            case ARGUMENT -> new IllegalArgumentException(message, cause);
            case STATE -> new IllegalStateException(message, cause);
            default -> new RmaException(message, cause);
        };
    }
}
