package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.internal.type.Element;
import io.rma4j.transport.SharedMemory;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Maps one block into every rank of a communicator, as the last steps of a collective, once enough calls have been made
 * to repay that. If the ranks do not all share memory, or one cannot map the block, all go on with messages.
 */
final class CollectiveMemory {
    private final Context context;
    private final Schedules schedules;
    private final int callsBefore;
    private final long bytes;
    private long calls;

    CollectiveMemory(Context context, Schedules schedules, int callsBefore, long bytes) {
        this.context = context;
        this.schedules = schedules;
        this.callsBefore = callsBefore;
        this.bytes = bytes;
    }

    /** Counts a call that the block could have served. All ranks return it from the same one, or never. */
    @Nullable
    MemorySegment afterCall() {
        if (++calls != callsBefore || context.size() == 1 || !isOnOneHost()) {
            return null;
        }
        SharedMemory shared = context.engine().links().sharedMemory().orElse(null);
        if (shared == null) {
            return null;
        }
        MemorySegment memory = null;
        try {
            memory = make(shared);
            return memory;
        } finally {
            if (memory == null) {
                shared.close();
            }
        }
    }

    private @Nullable MemorySegment make(SharedMemory shared) {
        MemorySegment note = BlockNote.slot(BlockNote.MAX_NAME);
        MemorySegment memory = context.rank() == 0 ? attach(shared, note) : null;
        schedules.broadcast(0, note);
        if (context.rank() != 0 && BlockNote.read(note).length > 0) {
            memory = attach(shared, note);
        }
        boolean allMapped = schedules.allReduceOne(Element.INT, memory == null ? 0 : 1, Op.MIN) == 1;
        shared.unlink();
        context.checkOpen();
        if (memory == null || !allMapped) {
            return null;
        }
        context.closing().whenReleased(shared::close);
        return memory;
    }

    /** Rank 0 makes the block and notes its name, and the others map it. It lets go of the lock meanwhile. */
    private @Nullable MemorySegment attach(SharedMemory shared, MemorySegment note) {
        Engine engine = context.engine();
        engine.unlock();
        try {
            if (context.rank() != 0) {
                return shared.map(BlockNote.read(note), bytes);
            }
            MemorySegment memory = shared.allocate(bytes);
            BlockNote.write(note, shared.name());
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
