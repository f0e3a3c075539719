package io.rma4j.internal.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;

/**
 * Plays rank 1 of two on rank 0's own thread. While it reflects, rank 0 gets back what it sends, which is what a twin
 * that made the same calls would have sent. Afterwards it delivers only the frames that it is given.
 */
final class Mirror implements Transport, Platform {
    private final ArrayDeque<byte[]> frames = new ArrayDeque<>();
    private boolean reflecting = true;

    void stopReflecting() {
        reflecting = false;
    }

    void deliver(byte[] frame) {
        frames.add(frame);
    }

    @Override
    public byte[] address() {
        return new byte[0];
    }

    @Override
    public void connect(List<byte[]> addresses) {}

    @Override
    public int maxFrame() {
        return 1024;
    }

    @Override
    public boolean offer(
            int peer, MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        byte[] frame = new byte[headLength + bodyLength];
        MemorySegment.copy(head, JAVA_BYTE, 0, frame, 0, headLength);
        MemorySegment.copy(body, JAVA_BYTE, bodyOffset, frame, headLength, bodyLength);
        if (reflecting) {
            frames.add(frame);
        }
        return true;
    }

    @Override
    public boolean poll(Receiver receiver) {
        byte[] frame = frames.peek();
        return frame != null
                && receiver.onFrame(1, MemorySegment.ofArray(frame), 0, frame.length)
                && frames.remove(frame);
    }

    @Override
    public void monitor(int peer) {}

    @Override
    public void close(boolean orderly) {}

    @Override
    public long nanoTime() {
        return 0;
    }

    @Override
    public int spins() {
        return 16;
    }

    @Override
    public void idle(long idleNanos, long limitNanos, Transport transport) {
        throw new AssertionError("rank 0 waits for something that its mirror will never send");
    }

    @Override
    public void pause() {}

    @Override
    public boolean keepsWatch() {
        return false;
    }

    @Override
    public Runnable startProgress(Engine engine) {
        return () -> {};
    }

    @Override
    public void execute(Runnable task) {
        task.run();
    }
}
