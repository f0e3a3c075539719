package io.rma4j.transport.netty;

import io.netty.channel.nio.NioIoOps;
import io.rma4j.transport.Receiver;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The frames to and from one peer: held while there is no connection, carried by it, and dropped after its end. */
final class TcpPeer implements Runnable {
    private final int peer;
    private final FrameReader reader;
    private final FrameWriter writer;
    private final Queue<TcpPeer> work;

    private @Nullable SocketChannel channel;
    private IoLoop.@Nullable Watch watch;
    private @Nullable String unreportedLoss;
    private boolean queued;
    private boolean goodbyeOffered;
    private boolean outputEnded;
    private boolean ended;

    /** Makes a peer that adds itself to {@code work} whenever it needs {@link #serveQueued}. */
    TcpPeer(int peer, BufferPool pool, Queue<TcpPeer> work) {
        this.peer = peer;
        this.reader = new FrameReader(peer, pool);
        this.writer = new FrameWriter(pool);
        this.work = work;
    }

    boolean needsConnection() {
        return channel == null && !ended;
    }

    boolean isConnected() {
        return channel != null;
    }

    boolean hasEnded() {
        return ended;
    }

    boolean holdsOutput() {
        return !writer.isEmpty();
    }

    /** Takes over a socket whose other end has proved itself. */
    void attach(SocketChannel socket, IoLoop.Watch itsWatch) {
        channel = socket;
        watch = itsWatch;
        writer.attach(socket);
        itsWatch.handOver(this);
        enqueue();
    }

    /** Learns that the socket is ready. */
    @Override
    public void run() {
        enqueue();
    }

    private void enqueue() {
        if (!queued) {
            work.add(this);
            queued = true;
        }
    }

    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        if (outputEnded) {
            return true;
        }
        try {
            return writer.offer(head, headLength, body, bodyOffset, bodyLength);
        } catch (IOException e) {
            endOutput();
            return true;
        } finally {
            if (writer.isTorn()) {
                endOutput();
            }
            updateInterest();
        }
    }

    boolean serveQueued(Receiver receiver) {
        queued = false;
        boolean moved = serve(receiver);
        if (unreportedLoss != null) {
            String reason = unreportedLoss;
            unreportedLoss = null;
            receiver.onLost(peer, reason);
            return true;
        }
        return moved;
    }

    /** Writes and reads at most once each, and returns whether anything moved. */
    boolean serve(Receiver receiver) {
        if (channel == null) {
            return false;
        }
        SocketChannel socket = channel;
        boolean moved = flush();
        try {
            moved |= reader.poll(socket, receiver);
        } catch (IOException e) {
            lose(PendingConnection.describe(e));
            return true;
        }
        if (reader.saidGoodbye()) {
            end();
        } else if (reader.isRefused()) {
            enqueue();
        }
        updateInterest();
        return moved;
    }

    private boolean flush() {
        try {
            return writer.flush();
        } catch (IOException e) {
            endOutput();
            return true;
        }
    }

    private void updateInterest() {
        if (watch == null) {
            return;
        }
        // Input that we will not read must not keep waking a thread that waits.
        if (reader.isRefused()) {
            watch.want(writer.isEmpty() ? NioIoOps.NONE : NioIoOps.WRITE);
        } else {
            watch.want(writer.isEmpty() ? NioIoOps.READ : NioIoOps.READ_AND_WRITE);
        }
    }

    /**
     * Takes the next step of closing: the backlog, a goodbye, the end of our stream. It is over when the peer ends
     * its own. Closing the socket sooner would answer its next byte with a reset, which destroys what is still on its way.
     */
    void leave(boolean orderly) {
        if (channel == null || outputEnded) {
            return;
        }
        if (orderly && !goodbyeOffered) {
            goodbyeOffered = writer.offerGoodbye();
        }
        flush();
        if (writer.isEmpty() && orderly == goodbyeOffered) {
            endOutput();
        }
        updateInterest();
    }

    /** A failed write reports nothing: the frames that did arrive come first, and reading then finds the end. */
    private void endOutput() {
        outputEnded = true;
        writer.discard();
        if (channel != null) {
            IoLoop.shutDownOutput(channel);
        }
    }

    void lose(String reason) {
        end();
        unreportedLoss = reason;
        enqueue();
    }

    private void end() {
        ended = true;
        outputEnded = true;
        writer.discard();
        reader.discard();
        channel = null;
        if (watch != null) {
            watch.close();
            watch = null;
        }
    }
}
