package io.rma4j.internal.window.origin;

import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.BlockNote;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.transport.RemoteMemory;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The keys by which the ranks of one window reach one another's memory by RDMA, and the life of this rank's own.
 *
 * <p>Memory stays registered until every rank has closed the window, and so has finished its transfers, or until the
 * transport has closed. A user may close the arena of exposed memory sooner. That call then waits, before the memory is
 * freed, until every other rank has answered REVOKE with REVOKED, which queues behind its transfers. Later operations go
 * to the handlers, which find the arena closed. Methods need the progress lock unless they say that they take it.
 */
public final class RdmaKeys implements Handler, Condition {
    private static final byte[] NO_KEY = {};

    final RemoteMemory remote;
    final long threshold;

    private final Context context;
    private final Engine engine;
    private final BitSet revoked = new BitSet(0);
    private final BitSet unanswered = new BitSet(0);

    /** A {@link BlockNote} for each rank, or nothing while no keys are known. */
    private MemorySegment notes = Buffer.NONE.memory();

    private boolean released;

    public RdmaKeys(Context context, RemoteMemory remote) {
        this.context = context;
        this.engine = context.engine();
        this.remote = remote;
        this.threshold = remote.threshold();
        context.on(this, MessageType.REVOKE, MessageType.REVOKED);
    }

    /** Takes the lock, and registers this rank's memory. It returns the key, which is empty if handlers must serve. */
    public byte[] register(MemorySegment own, boolean exposed) {
        try {
            return registerLocked(own, exposed);
        } catch (IOException e) {
            engine.logger()
                    .warn(engine.named("rank " + engine.rank() + " serves a window without RDMA: " + e.getMessage()));
            return NO_KEY;
        }
    }

    private byte[] registerLocked(MemorySegment own, boolean exposed) throws IOException {
        engine.lock();
        try {
            context.checkOpen();
            // Release actions run in reverse, so this one runs before the memory is freed.
            context.closing().whenReleased(this::release);
            // The library frees its own memory under the lock, where it could not wait for the key to be revoked.
            boolean borrowed = exposed && engine.links().windowScopes().contains(own.scope());
            if (!exposed) {
                engine.links().windowScopes().add(own.scope());
            }
            // A user's file may be cut short, and native code that then touches its mapping crashes the JVM.
            boolean safe = own.isNative() && !borrowed && !(exposed && own.isMapped());
            boolean suits = safe && own.byteSize() >= threshold && nextRemote(0) >= 0;
            return suits ? remote.register(own, this::revoke) : NO_KEY;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    /** Takes the lock, and learns the keys of all ranks. */
    public void learn(MemorySegment all) {
        engine.locked(() -> notes = all);
    }

    /** Returns the key to a rank's memory, if RDMA may reach that now. */
    byte @Nullable [] of(int rank) {
        long slot = notes.byteSize() / context.size();
        byte[] key = slot == 0 || revoked.get(rank) ? NO_KEY : BlockNote.read(notes.asSlice(rank * slot, slot));
        return key.length == 0 ? null : key;
    }

    /** Makes the route to a rank whose memory is not mapped here. It needs no lock. */
    public Route routeTo(Origin origin, int rank, Synchroniser synchroniser) {
        return reaches(rank) ? new RdmaRoute(origin, rank, synchroniser, this) : origin.routeTo(rank, synchroniser);
    }

    private boolean reaches(int rank) {
        return engine.links().isFar(context.group().member(rank));
    }

    private int nextRemote(int from) {
        for (int rank = from; rank < context.size(); rank++) {
            if (reaches(rank)) {
                return rank;
            }
        }
        return -1;
    }

    private void release() {
        released = true;
        remote.close();
    }

    /** Takes the lock, and returns only when no transfer can reach this rank's memory any more. */
    private void revoke() {
        engine.lock();
        try {
            for (int rank = nextRemote(0); rank >= 0 && !released; rank = nextRemote(rank + 1)) {
                unanswered.set(rank);
                context.request(rank, MessageType.REVOKE, 0, 0, 0);
            }
            engine.await(this, 0);
            return;
        } catch (RuntimeException e) {
            engine.failedWrite(e);
        } catch (Error e) {
            engine.fault = e;
        } finally {
            engine.held = 0;
        }
        // The ranks of a failed job answer nothing, so only closing the transport keeps them out.
        engine.stop(false);
    }

    @Override
    public boolean handle(Message message) {
        int source = message.source();
        if (message.type() == MessageType.REVOKE) {
            Message.require(!revoked.get(source), "it revokes its key twice");
            revoked.set(source);
            context.request(source, MessageType.REVOKED, 0, 0, 0);
        } else {
            Message.require(unanswered.get(source), "it gives up a key that was not revoked");
            unanswered.clear(source);
        }
        return true;
    }

    @Override
    public boolean isMet(long unused) {
        return released || unanswered.isEmpty();
    }

    @Override
    public String describe(long unused) {
        return context.name(unanswered.nextSetBit(0)) + " to finish its transfers to memory whose arena is closing";
    }
}
