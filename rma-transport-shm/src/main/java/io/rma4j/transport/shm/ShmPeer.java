package io.rma4j.transport.shm;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The two rings between this rank and one other, and what is known of that rank's life. */
final class ShmPeer {
    private final int rank;
    private final RingReader reader;
    private final RingWriter writer;
    private final ReceiveBlock inbox;
    private final LivenessCheck pulse;

    private boolean monitored;
    private boolean reported;
    private @Nullable String loss;

    ShmPeer(int rank, RingReader reader, RingWriter writer, ReceiveBlock inbox, LivenessCheck pulse) {
        this.rank = rank;
        this.reader = reader;
        this.writer = writer;
        this.inbox = inbox;
        this.pulse = pulse;
    }

    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        return loss != null || writer.offer(head, headLength, body, bodyOffset, bodyLength) || !inbox.isOpen();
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
        if (loss != null || inbox.endedWell()) {
            return;
        }
        // The pulse comes first: a rank writes its state before its pulse stops.
        boolean stopped = monitored && !pulse.beats();
        if (inbox.isOpen()) {
            loss = stopped ? "its process ended without closing the job" : null;
        } else if (!inbox.endedWell()) {
            loss = "it left the job after a failure";
        }
    }
}
