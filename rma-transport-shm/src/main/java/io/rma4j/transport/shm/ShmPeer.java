package io.rma4j.transport.shm;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** The two rings between this rank and one other, and whether that rank is still there. */
final class ShmPeer {
    private final int rank;
    private final RingReader reader;
    private final RingWriter writer;
    private final ReceiveBlock block;
    private final BlockName name;
    private final @Nullable SocketChannel socket;

    private boolean monitored;
    private boolean reported;
    private boolean full;
    private @Nullable String loss;

    /** {@code block} and {@code name} are the peer's. A linked block comes with a socket from {@link LivenessSockets}. */
    ShmPeer(
            int rank,
            RingReader reader,
            RingWriter writer,
            ReceiveBlock block,
            BlockName name,
            @Nullable SocketChannel socket) {
        this.rank = rank;
        this.reader = reader;
        this.writer = writer;
        this.block = block;
        this.name = name;
        this.socket = socket;
    }

    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        full = loss == null && !writer.offer(head, headLength, body, bodyOffset, bodyLength) && block.isOpen();
        if (block.isAsleep()) {
            wake();
        }
        return !full;
    }

    private void wake() {
        try {
            Doorbell.ring(name.pid(), block);
        } catch (OutOfMemoryError _) {
            // The frame, which may be the news of this very error, is out. The peer finds it when its sleep ends.
        }
    }

    /** Returns whether the last offer was refused. Without the transport's lock, the answer may be stale. */
    boolean isFull() {
        return full && loss == null;
    }

    /** Returns whether a poll would have news. Without the transport's lock, the answer may be stale. */
    boolean hasInput() {
        return !reported && (loss != null || !reader.isEmpty()) && !reader.isRefused();
    }

    boolean poll(Receiver receiver) {
        if (loss != null) {
            return drain(receiver, loss);
        }
        boolean moved = reader.poll(receiver);
        if (reader.isDamaged()) {
            loss = "its shared-memory ring holds a damaged frame: " + reader.damage();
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

    /** Looks whether the peer is still there, and returns true the first time that it is not. */
    boolean findsLoss() {
        if (loss != null || block.endedWell()) {
            return false;
        }
        // Liveness is read first: a rank writes its final state before it stops looking alive.
        boolean stopped = monitored && !isAlive();
        if (block.isOpen()) {
            loss = stopped ? "its process ended without closing the job" : null;
        } else if (!block.endedWell()) {
            loss = "it left the job after a failure";
        }
        return loss != null;
    }

    /**
     * Returns whether the peer's process still exists, which a ring cannot tell. A paused process does. A rank holds its
     * block's descriptor until it closes, and the file's unique name rules out a reused process id.
     */
    private boolean isAlive() {
        return socket == null
                ? ProcFiles.leadsTo(ProcFiles.path(name.pid(), name.descriptor()), name.fileName())
                : LivenessSockets.isConnected(socket);
    }
}
