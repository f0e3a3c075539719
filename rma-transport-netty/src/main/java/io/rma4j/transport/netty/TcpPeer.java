package io.rma4j.transport.netty;

import io.netty.channel.nio.NioIoOps;
import io.rma4j.transport.Receiver;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The frames to and from one peer: held while there is no connection, carried by it, and dropped after its end. */
final class TcpPeer {
    private final int peer;
    private final FrameReader reader;
    private final FrameWriter writer;
    private final Queue<TcpPeer> work;

    private @Nullable Connection connection;
    private @Nullable String unreportedLoss;
    private boolean queued;
    private boolean goodbyeOffered;
    private boolean outputEnded;
    private boolean ended;

    /** A socket whose other end has proved itself. */
    record Connection(SocketChannel channel, IoLoop.Watch watch) {}

    /** Makes a peer that adds itself to {@code work} whenever it needs {@link #serveQueued}. */
    TcpPeer(int peer, BufferPool pool, Queue<TcpPeer> work) {
        this.peer = peer;
        this.reader = new FrameReader(peer, pool);
        this.writer = new FrameWriter(pool);
        this.work = work;
    }

    boolean needsConnection() {
        return connection == null && !ended;
    }

    boolean hasEnded() {
        return ended;
    }

    boolean holdsOutput() {
        return !writer.isEmpty();
    }

    void attach(Connection chosen) {
        connection = chosen;
        writer.attach(chosen.channel());
        chosen.watch().handOver(this::enqueue);
        enqueue();
    }

    private void enqueue() {
        if (!queued) {
            queued = true;
            work.add(this);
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
        } catch (FrameWriter.TornFrameException e) {
            endOutput();
            throw e;
        } finally {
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
        if (connection == null) {
            return false;
        }
        SocketChannel channel = connection.channel();
        boolean moved = flush();
        try {
            moved |= reader.poll(channel, receiver);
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
        if (connection == null) {
            return;
        }
        // Input that we will not read must not keep waking a thread that waits.
        if (reader.isRefused()) {
            connection.watch().want(writer.isEmpty() ? NioIoOps.NONE : NioIoOps.WRITE);
        } else {
            connection.watch().want(writer.isEmpty() ? NioIoOps.READ : NioIoOps.READ_AND_WRITE);
        }
    }

    /**
     * Takes the next step of closing: the backlog, a goodbye, the end of our stream. It is over when the peer ends
     * its own. Closing the socket sooner would answer its next byte with a reset, which destroys what is still on its way.
     */
    void leave(boolean orderly) {
        if (connection == null || outputEnded) {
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
        if (connection != null) {
            IoLoop.release(connection.channel()::shutdownOutput);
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
        if (connection != null) {
            connection.watch().close();
            connection = null;
        }
    }
}
