package io.rma4j.transport.ucx;

import static io.rma4j.transport.ucx.NativeFunction.MEMORY;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers of one size, registered with the devices a block at a time. All that UCX sends or fetches passes through them,
 * so it never holds the address of a user's buffer, which may move or be freed.
 */
final class RegisteredPool {
    private static final int BUFFERS_PER_BLOCK = 16;
    private static final long MAX_BYTES = 64 << 20;
    private static final long PAGE = 4096;

    /** A buffer. It is in the pool, or in one {@link Queue}. */
    static final class Buffer {
        final long address;
        final ByteBuffer bytes;

        // The parameters of operations on the buffer, which name its registration.
        final long sendParameters;
        final long transferParameters;

        private final RegisteredPool pool;
        private @Nullable Buffer next;

        /** The result of the operation that uses the buffer, as {@link UcxWorker} defines it. */
        long result;

        private Buffer(RegisteredPool pool, MemorySegment memory, long sendParameters, long transferParameters) {
            this.pool = pool;
            this.address = memory.address();
            this.bytes = memory.asByteBuffer().order(ByteOrder.nativeOrder());
            this.sendParameters = sendParameters;
            this.transferParameters = transferParameters;
        }
    }

    /** Buffers that operations are using, oldest first. Its methods call nothing, and so cannot fail half way. */
    static final class Queue {
        private @Nullable Buffer first;
        private @Nullable Buffer last;
        private int size;

        int size() {
            return size;
        }

        @Nullable
        Buffer first() {
            return first;
        }

        /** Takes from its pool the buffer that {@link RegisteredPool#peek} has just returned. */
        void add(Buffer buffer, long result) {
            buffer.pool.free = buffer.next;
            buffer.next = null;
            buffer.result = result;
            if (last == null) {
                first = buffer;
            } else {
                last.next = buffer;
            }
            last = buffer;
            size++;
        }

        /** Returns the {@link #first} buffer to its pool. */
        void remove(Buffer buffer) {
            first = buffer.next;
            last = first == null ? null : last;
            size--;
            buffer.next = buffer.pool.free;
            buffer.pool.free = buffer;
        }
    }

    private final UcxWorker worker;
    private final Arena arena;
    private final int bufferBytes;
    private final List<Long> registrations = new ArrayList<>();
    private @Nullable Buffer free;
    private boolean mayGrow = true;

    RegisteredPool(UcxWorker worker, Arena arena, int bufferBytes) {
        this.worker = worker;
        this.arena = arena;
        this.bufferBytes = bufferBytes;
    }

    /** Returns a free buffer, if there is one. It stays in the pool unless it is added to a {@link Queue}. */
    @Nullable
    Buffer peek() {
        if (free == null && mayGrow) {
            try {
                grow();
            } catch (IOException _) {
                // No more memory can be locked, so operations take turns with the buffers that there are.
                mayGrow = false;
            }
        }
        return free;
    }

    /** Registers one more block. */
    void grow() throws IOException {
        MemorySegment block = arena.allocate((long) BUFFERS_PER_BLOCK * bufferBytes, PAGE);
        long registration = worker.register(block);
        registrations.add(registration);
        mayGrow = (registrations.size() + 1) * block.byteSize() <= MAX_BYTES;
        long send = worker.keepParameters(UcxWorker.SEND_EAGERLY, registration);
        long transfer = worker.keepParameters(0, registration);
        for (long offset = 0; offset < block.byteSize(); offset += bufferBytes) {
            Buffer buffer = new Buffer(this, MEMORY.asSlice(block.address() + offset, bufferBytes), send, transfer);
            buffer.next = free;
            free = buffer;
        }
    }

    /** Unregisters every block. The worker must have stopped. */
    void close() {
        while (!registrations.isEmpty()) {
            worker.unregister(registrations.removeLast());
        }
    }
}
