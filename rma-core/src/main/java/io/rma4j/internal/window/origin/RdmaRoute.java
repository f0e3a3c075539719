package io.rma4j.internal.window.origin;

import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.route.Transfer;
import io.rma4j.transport.RemoteMemory;
import java.lang.foreign.MemorySegment;

/**
 * A handler route whose long contiguous puts and gets go by RDMA, with no work by the target.
 *
 * <p><b>Order.</b> Such a transfer takes its turn in the peer's queue of requests. It starts only when the target has
 * acknowledged this route's earlier writes and answered its earlier fetches. It leaves the queue only when its data has
 * landed. So it neither passes nor is passed by a record, an unlock, a complete or another transfer.
 *
 * <p><b>Fences.</b> The target never sees the transfer, so it is not counted as a write. It stays pending until its data
 * has landed, and a fence waits for pending operations before it sums the counts.
 */
final class RdmaRoute extends HandlerRoute {
    private final RdmaKeys keys;

    RdmaRoute(Origin origin, int rank, Synchroniser synchroniser, RdmaKeys keys) {
        super(origin, rank, synchroniser);
        this.keys = keys;
    }

    @Override
    Outgoing carrierOf(PendingOperation operation, Transfer transfer) {
        boolean isPut = transfer.kind == OperationKind.PUT;
        Span buffer = isPut ? transfer.source : transfer.result;
        boolean suits = transfer.size >= keys.threshold
                && (isPut || transfer.kind == OperationKind.GET)
                && transfer.targetType == null
                && transfer.indices == null
                && buffer.isContiguous();
        byte[] key = suits ? keys.of(rank) : null;
        if (key == null) {
            return super.carrierOf(operation, transfer);
        }
        MemorySegment memory = buffer.memory().asSlice(buffer.offset(), transfer.size);
        int peer = context.group().member(rank);
        RemoteMemory.Transfer rdma = isPut
                ? keys.remote.put(peer, key, transfer.offset, memory)
                : keys.remote.get(peer, key, transfer.offset, memory);
        if (rdma == null) {
            return super.carrierOf(operation, transfer);
        }
        startFlush();
        return new QueuedTransfer(operation, rdma, memory);
    }

    /**
     * Takes nothing from a fence. Between two ranks, a fence may end while the target has yet to apply this rank's
     * writes: later records cannot pass those, but RDMA could.
     */
    @Override
    public void confirm(long writes) {}

    private final class QueuedTransfer implements Outgoing {
        private final PendingOperation operation;
        private final RemoteMemory.Transfer rdma;
        private final MemorySegment buffer;
        private final long earlierWrites = written;
        private final long id = pending.next() - 1;

        QueuedTransfer(PendingOperation operation, RemoteMemory.Transfer rdma, MemorySegment buffer) {
            this.operation = operation;
            this.rdma = rdma;
            this.buffer = buffer;
        }

        @Override
        public Step writeNext(Peer peer) {
            boolean mayRun = confirmed >= earlierWrites
                    && pending.areFinishedBelow(id)
                    && buffer.isAccessibleBy(Thread.currentThread());
            if (!mayRun || !rdma.advance()) {
                return Step.HELD;
            }
            operation.end();
            return Step.DONE;
        }
    }
}
