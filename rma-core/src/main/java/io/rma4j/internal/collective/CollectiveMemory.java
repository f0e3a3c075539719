package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.BlockNote;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.internal.type.Element;
import io.rma4j.transport.SharedMemory;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One block that every rank of a communicator maps, in the last steps of a blocking collective. */
final class CollectiveMemory implements Runnable {
    private final Context context;
    private final SharedMemory shared;

    private CollectiveMemory(Context context, SharedMemory shared) {
        this.context = context;
        this.shared = shared;
    }

    /** Returns the block, or null on every rank if they do not all share memory, or one cannot map it. */
    static @Nullable MemorySegment map(CollectiveCalls calls, long bytes) {
        Context context = calls.context();
        SharedMemory shared = context.size() > 1 && isOnOneHost(context)
                ? context.engine().links().sharedMemory().orElse(null)
                : null;
        MemorySegment memory = null;
        try {
            memory = shared == null ? null : new CollectiveMemory(context, shared).make(calls, bytes);
            return memory;
        } finally {
            if (memory == null && shared != null) {
                shared.close();
            }
        }
    }

    /** Unmaps the block, once all ranks have closed the communicator. */
    @Override
    public void run() {
        shared.close();
    }

    private @Nullable MemorySegment make(CollectiveCalls calls, long bytes) {
        MemorySegment note = BlockNote.slot(BlockNote.MAX_NAME);
        MemorySegment memory = context.rank() == 0 ? attach(note, bytes) : null;
        calls.schedules.broadcast(0, note);
        calls.executor.run();
        if (context.rank() != 0 && BlockNote.read(note).length > 0) {
            memory = attach(note, bytes);
        }
        boolean allMapped = calls.allReduceByMessages(Element.INT, Op.MIN, memory == null ? 0 : 1) == 1;
        shared.unlink();
        context.checkOpen();
        if (memory == null || !allMapped) {
            return null;
        }
        context.closing().whenReleased(this);
        return memory;
    }

    /** Rank 0 makes the block and notes its name, and the others map it. It lets go of the lock meanwhile. */
    private @Nullable MemorySegment attach(MemorySegment note, long bytes) {
        Engine engine = context.engine();
        engine.letGo();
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
            engine.retake();
        }
    }

    private static boolean isOnOneHost(Context context) {
        Hosts hosts = context.engine().hosts();
        for (int rank = 0; rank < context.size(); rank++) {
            if (hosts.of(context.group().member(rank))
                    != hosts.of(context.engine().rank())) {
                return false;
            }
        }
        return true;
    }
}
