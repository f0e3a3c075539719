package io.rma4j.internal.engine;

import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.topology.Group;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The channel of one communicator or window: its group, the handle by which each member knows it, and its handlers.
 * Ranks are the group's. Methods that send or wait need the progress lock.
 */
public final class Context {
    private final Engine engine;
    private final Group group;
    private final @Nullable IntUnaryOperator handles;
    private final int handle;
    final String noun;
    private final @Nullable Handler[] handlers = new Handler[MessageType.COUNT];
    private final Closing closing;
    private final @Nullable Observer observer;

    @Nullable
    Runnable whenEnded;

    /**
     * Makes a context, which gets records once it is {@linkplain Engine#bind bound}.
     *
     * @param handles gives what each rank {@linkplain Engine#reserveHandle reserved}
     * @param noun "communicator" or "window", for messages
     */
    public Context(Engine engine, Group group, IntUnaryOperator handles, String noun) {
        this(engine, group, handles, handles.applyAsInt(group.rank()), noun);
    }

    /** Makes a context of all ranks while the job starts, when every rank reserves the same handle. */
    public Context(Engine engine, String noun) {
        this(engine, Group.all(engine.rank(), engine.hosts().ranks()), null, engine.reserveHandle(), noun);
    }

    private Context(Engine engine, Group group, @Nullable IntUnaryOperator handles, int handle, String noun) {
        this.engine = engine;
        this.group = group;
        this.handles = handles;
        this.handle = handle;
        this.noun = noun;
        this.closing = new Closing(this);
        this.observer = engine.platform().observerOf(this);
    }

    public Engine engine() {
        return engine;
    }

    public Group group() {
        return group;
    }

    public int rank() {
        return group.rank();
    }

    public int size() {
        return group.size();
    }

    public Closing closing() {
        return closing;
    }

    /** Returns the simulator's observer, or null in a real job. */
    public @Nullable Observer observer() {
        return observer;
    }

    /**
     * Begins a user's call, and reports it to the {@link Observer} if there is one. It refuses a call of all ranks from a
     * mailbox's handler. The caller holds no lock.
     */
    public ObservedCall observe(CallType type, String name, int peer) {
        if (type.isCollective() || type == CallType.FENCE || type == CallType.FREE) {
            engine.checkNotInHandler(name);
        }
        return observer == null ? ObservedCall.NONE : observer.begin(type, name, peer);
    }

    public void on(MessageType type, Handler handler) {
        handlers[type.code()] = handler;
    }

    public void on(Handler handler, MessageType... types) {
        for (MessageType type : types) {
            on(type, handler);
        }
    }

    /** Sets what to run, with the lock, as soon as the job fails or the engine stops. It must not wait, send or allocate. */
    public void whenEnded(Runnable action) {
        whenEnded = action;
    }

    public Peer peer(int rank) {
        return engine.outbox.peer(group.member(rank));
    }

    /** Returns this rank's handle. */
    public int handle() {
        return handle;
    }

    public int handleAt(int rank) {
        return handles == null ? handle : handles.applyAsInt(rank);
    }

    /** Sends a record in order with this rank's other requests. */
    public void request(int rank, MessageType type, long a, long b, long c) {
        peer(rank).request(type, handleAt(rank), a, b, c);
    }

    /** Sends a record that may pass this rank's requests. */
    public void reply(int rank, MessageType type, long a, long b, long c) {
        peer(rank).reply(type, handleAt(rank), a, b, c);
    }

    /** Throws unless the context is open here and the job is running. It needs no lock. */
    public void checkOpen() {
        if (closing.isClosed()) {
            throw closedError();
        }
        engine.checkRunning();
    }

    /** Throws unless {@code rank} is one of the group's. It needs no lock. */
    public void checkRank(int rank, String role) {
        if (rank < 0 || rank >= size()) {
            throw new IllegalArgumentException("rank " + rank() + ": the " + role + " is " + rank + ", but the " + noun
                    + " has ranks 0 to " + (size() - 1));
        }
    }

    public IllegalStateException closedError() {
        return new IllegalStateException("rank " + rank() + ": the " + noun + " is closed");
    }

    /** Waits for something that takes another rank's call, and so gives up if a thread closes this context. */
    public void await(Condition condition, long argument) {
        var _ = engine.await(condition, argument, this, Platform.FOREVER);
    }

    /** Waits as {@link #await(Condition, long)} does, or returns false once {@code limitNanos} have passed. */
    public boolean await(Condition condition, long argument, long limitNanos) {
        return engine.await(condition, argument, this, limitNanos);
    }

    /** Fails the job over data that a caller found to break the protocol, and returns what the caller throws. */
    public RuntimeException malformed(int sender, String problem) {
        return engine.failLocked(Failure.malformed(group.member(sender), engine.rank(), problem, null));
    }

    /** Names a rank for a message, with its number in the world where that differs. */
    public String name(int rank) {
        int inWorld = group.member(rank);
        return "rank " + rank + (inWorld == rank ? "" : " (" + inWorld + " in the world)");
    }

    public Handler handler(MessageType type) {
        Handler handler = handlers[type.code()];
        if (handler == null) {
            throw Message.malformed("a " + noun + " takes no " + type + " record");
        }
        return handler;
    }
}
