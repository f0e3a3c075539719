package io.rma4j.transport.ucx;

import io.rma4j.transport.ucx.RegisteredPool.Buffer;
import java.io.IOException;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** One rank's registered buffers. They have two sizes, so that a short message to each of many peers pins little. */
final class MessagePools {
    static final int LARGE = 64 << 10;

    /** With our header and UCX's, this still fits one segment of UCX's TCP. */
    static final int MAX_FRAME = LARGE - 256;

    private static final int SMALL = 2 << 10;

    private final RegisteredPool small;
    private final RegisteredPool large;

    MessagePools(UcxWorker worker, Arena arena) {
        small = new RegisteredPool(worker, arena, SMALL);
        large = new RegisteredPool(worker, arena, LARGE);
    }

    /** Registers the least that a job can run with. */
    void open() throws IOException {
        small.grow();
        large.grow();
    }

    /** Does as {@link RegisteredPool#peek} does, for a buffer of at least this size. */
    @Nullable
    Buffer peek(int bytes) {
        return (bytes <= SMALL ? small : large).peek();
    }

    void close() {
        small.close();
        large.close();
    }
}
