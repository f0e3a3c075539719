package io.rma4j.transport.ucx;

import static io.rma4j.transport.ucx.NativeFunction.MEMORY;

import io.rma4j.transport.RemoteMemory;
import io.rma4j.transport.ucx.RegisteredPool.Buffer;
import java.lang.foreign.MemorySegment;

/**
 * A put or a get by RDMA, in pieces that pass through registered buffers. The copy of one piece overlaps with the
 * transfer of others. It lets the user's buffer be an array, and lets its arena close with no harm to the JVM.
 */
final class StagedTransfer implements RemoteMemory.Transfer {
    private static final int PIECE = MessagePools.MAX_FRAME;
    private static final int MAX_PIECES_UNDER_WAY = 16;

    private final UcxWorker worker;
    private final MessagePools pools;
    private final UcxEndpoint endpoint;
    private final boolean isPut;
    private final MemorySegment local;
    private final long remote;
    private final long key;
    private final RegisteredPool.Queue pieces = new RegisteredPool.Queue();

    private long started;
    private long ended;
    private long flushResult;

    StagedTransfer(
            UcxWorker worker,
            MessagePools pools,
            UcxEndpoint endpoint,
            boolean isPut,
            MemorySegment local,
            long remote,
            long key) {
        this.worker = worker;
        this.pools = pools;
        this.endpoint = endpoint;
        this.isPut = isPut;
        this.local = local;
        this.remote = remote;
        this.key = key;
    }

    @Override
    public boolean advance() {
        // A piece that is done at once brings no event, so nothing else would prompt the next call.
        do {
            if (!endpoint.isOpen()) {
                return false;
            }
        } while (endPiece() || startPiece());
        flushResult = worker.test(flushResult);
        endpoint.check(flushResult);
        return ended == local.byteSize() && flushResult == UcxWorker.OK;
    }

    private boolean startPiece() {
        int length = pieceAt(started);
        Buffer buffer = length == 0 || pieces.size() == MAX_PIECES_UNDER_WAY ? null : pools.peek(PIECE);
        if (buffer == null) {
            return false;
        }
        long handle = endpoint.handle();
        if (isPut) {
            MemorySegment.copy(local, started, MEMORY, buffer.address, length);
            pieces.add(
                    buffer,
                    worker.put(handle, buffer.address, length, buffer.transferParameters, remote + started, key));
        } else {
            pieces.add(
                    buffer,
                    worker.get(handle, buffer.address, length, buffer.transferParameters, remote + started, key));
        }
        started += length;
        if (isPut && started == local.byteSize()) {
            flushResult = worker.flush(handle);
        }
        return true;
    }

    private boolean endPiece() {
        Buffer buffer = pieces.first();
        if (buffer == null) {
            return false;
        }
        buffer.result = worker.test(buffer.result);
        if (buffer.result != UcxWorker.OK) {
            endpoint.check(buffer.result);
            return buffer.result < 0;
        }
        int length = pieceAt(ended);
        if (!isPut) {
            MemorySegment.copy(MEMORY, buffer.address, local, ended, length);
        }
        pieces.remove(buffer);
        ended += length;
        return true;
    }

    private int pieceAt(long position) {
        return (int) Math.min(PIECE, local.byteSize() - position);
    }
}
