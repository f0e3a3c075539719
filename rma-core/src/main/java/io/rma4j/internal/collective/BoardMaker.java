package io.rma4j.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Hosts;
import io.rma4j.internal.type.Element;
import io.rma4j.transport.SharedMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a communicator its {@link Board}, as the last steps of a collective, once it has made enough calls to repay a
 * mapping. If any rank cannot map it, all go on with messages.
 */
final class BoardMaker {
    private static final int CALLS_BEFORE = 16;
    private static final int MAX_NAME = 1024;

    private final Context context;
    private final Lockstep lockstep;
    private final Schedules schedules;
    private long calls;

    BoardMaker(Context context, Lockstep lockstep, Schedules schedules) {
        this.context = context;
        this.lockstep = lockstep;
        this.schedules = schedules;
    }

    /** Counts a call that a board could have served. All ranks return a board from the same one, or never. */
    @Nullable
    Board afterCall() {
        if (++calls != CALLS_BEFORE || context.size() == 1 || !isOnOneHost()) {
            return null;
        }
        SharedMemory shared = context.engine().links().sharedMemory().orElse(null);
        if (shared == null) {
            return null;
        }
        Board board = null;
        try {
            board = make(shared);
            return board;
        } finally {
            if (board == null) {
                shared.close();
            }
        }
    }

    private @Nullable Board make(SharedMemory shared) {
        MemorySegment note = Arena.ofAuto().allocate(Integer.BYTES + MAX_NAME);
        MemorySegment memory = context.rank() == 0 ? attach(shared, note) : null;
        schedules.broadcast(0, note);
        if (context.rank() != 0 && note.get(JAVA_INT_UNALIGNED, 0) > 0) {
            memory = attach(shared, note);
        }
        MemorySegment mapped = note.asSlice(0, Integer.BYTES);
        mapped.set(JAVA_INT_UNALIGNED, 0, memory == null ? 0 : 1);
        schedules.allReduce(Element.INT, Op.MIN, mapped, mapped);
        shared.unlink();
        context.checkOpen();
        if (memory == null || mapped.get(JAVA_INT_UNALIGNED, 0) == 0) {
            return null;
        }
        context.closing().whenReleased(shared::close);
        return new Board(context, lockstep, memory);
    }

    /** Rank 0 makes the block and notes its name, and the others map it. It lets go of the lock meanwhile. */
    private @Nullable MemorySegment attach(SharedMemory shared, MemorySegment note) {
        Engine engine = context.engine();
        long bytes = Board.bytes(context.size());
        engine.unlock();
        try {
            if (context.rank() != 0) {
                int length = Math.min(note.get(JAVA_INT_UNALIGNED, 0), MAX_NAME);
                return shared.map(note.asSlice(Integer.BYTES, length).toArray(JAVA_BYTE), bytes);
            }
            MemorySegment memory = shared.allocate(bytes);
            byte[] name = shared.name();
            note.set(JAVA_INT_UNALIGNED, 0, name.length);
            MemorySegment.copy(name, 0, note, JAVA_BYTE, Integer.BYTES, name.length);
            return memory;
        } catch (IOException noRoom) {
            return null;
        } finally {
            engine.lock();
        }
    }

    private boolean isOnOneHost() {
        Hosts hosts = context.engine().hosts();
        int host = hosts.of(context.engine().rank());
        return IntStream.range(0, context.size())
                .allMatch(rank -> hosts.of(context.group().member(rank)) == host);
    }
}
