package io.rma4j.transport.shm;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The two rings between this rank and one other, and whether that rank is still there. */
final class ShmPeer {
    private final int rank;
    private final RingReader reader;
    private final RingWriter writer;
    private final ReceiveBlock block;
    private final LivenessCheck liveness;

    private boolean monitored;
    private boolean reported;
    private @Nullable String loss;

    ShmPeer(int rank, RingReader reader, RingWriter writer, ReceiveBlock block, LivenessCheck liveness) {
        this.rank = rank;
        this.reader = reader;
        this.writer = writer;
        this.block = block;
        this.liveness = liveness;
    }

    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        return loss != null || writer.offer(head, headLength, body, bodyOffset, bodyLength) || !block.isOpen();
    }

    boolean poll(Receiver receiver) {
        if (loss != null) {
            return drain(receiver, loss);
        }
        boolean moved = reader.poll(receiver);
        if (reader.isDamaged()) {
            loss = "its shared-memory ring holds a damaged frame";
        }
        return moved;
    }

    private boolean drain(Receiver receiver, String reason) {
        if (reported) {
            return false;
        }
        if (!reader.isDamaged() && !reader.isEmpty()) {
            return reader.poll(receiver);
        }
        reported = true;
        receiver.onLost(rank, reason);
        return true;
    }

    void monitor() {
        monitored = true;
    }

    void checkAlive() {
        if (loss != null || block.endedWell()) {
            return;
        }
        // Liveness is read first: a rank writes its final state before it stops looking alive.
        boolean stopped = monitored && !liveness.isAlive();
        if (block.isOpen()) {
            loss = stopped ? "its process ended without closing the job" : null;
        } else if (!block.endedWell()) {
            loss = "it left the job after a failure";
        }
    }
}
