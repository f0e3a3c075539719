package io.rma4j.internal.window.direct;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.transport.SharedMemory;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where the windows of one communicator get their memory. Mappings are limited in number, and slow to release. So once a
 * communicator has many windows open, its small ones are cut from a common block, the <em>slab</em>. No part of a slab
 * is used twice, so a stale segment can never reach a newer window. Any thread may call it.
 */
public final class BlockStore {
    /** How many windows must be open, on every rank, before small ones go into slabs. */
    public static final int MANY = 64;

    static final long SLAB_BYTES = 1 << 20;

    final Engine engine;
    final int rank;
    final int size;

    /** The ranks that share memory with this one, which are called local, in ascending order. */
    final int[] local;

    private int open;
    private @Nullable Mappings slab;

    public BlockStore(Context parent) {
        this.engine = parent.engine();
        this.rank = parent.rank();
        this.size = parent.size();
        int[] neighbours = new int[size];
        int count = 0;
        for (int other = 0; other < size; other++) {
            if (engine.hosts().of(parent.group().member(other))
                    == engine.hosts().of(engine.rank())) {
                neighbours[count++] = other;
            }
        }
        SharedMemory trial = count > 1 ? engine.links().sharedMemory().orElse(null) : null;
        this.local = trial != null ? Arrays.copyOf(neighbours, count) : new int[] {rank};
        if (trial != null) {
            trial.close();
        }
    }

    /** Counts one more window, and returns how many are open. */
    synchronized int add() {
        return ++open;
    }

    synchronized void remove() {
        if (--open == 0) {
            dropSlab();
        }
    }

    /** Returns a slab with room. All local ranks make the same calls, and so begin a new one at the same time. */
    synchronized Mappings slabWith(long bytes) {
        if (slab == null || slab.used + bytes > SLAB_BYTES) {
            dropSlab();
            slab = new Mappings(this);
        }
        slab.users++;
        return slab;
    }

    /** Cuts no more windows from the present slab. */
    synchronized void dropSlab() {
        if (slab != null) {
            leave(slab);
            slab = null;
        }
    }

    /** Ends one use of some mappings. It returns true if that was the last, but they could not be freed. */
    synchronized boolean leave(Mappings mappings) {
        return --mappings.users == 0 && !mappings.getAsBoolean();
    }
}
