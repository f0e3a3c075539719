package io.rma4j.internal.local;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Makes the transports of one job whose ranks are threads. They find one another through this object. */
public final class LocalProvider implements TransportProvider {
    public static final String NAME = "local";

    private static final long JOB_BUDGET = 8 << 20;
    private static final int LEAST_FIRST_RING = 256;
    private static final int LEAST_DEFAULT_RING = 16 << 10;
    private static final int MOST_DEFAULT_RING = 256 << 10;

    private final AtomicReferenceArray<LocalTransport> transports;
    final Blocks blocks = new Blocks();

    public LocalProvider(int ranks) {
        this.transports = new AtomicReferenceArray<>(ranks);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Transport open(TransportContext context) {
        long share = Long.highestOneBit(JOB_BUDGET / context.size() / context.size());
        long fallback = Math.clamp(share, LEAST_DEFAULT_RING, MOST_DEFAULT_RING);
        int limit = Math.toIntExact(context.settings().number("rma.shm.ring").orElse(fallback));
        int first = Math.clamp(share, LEAST_FIRST_RING, limit);
        LocalTransport transport = new LocalTransport(this, context.rank(), context.size(), first, limit);
        transports.set(context.rank(), transport);
        return transport;
    }

    LocalTransport transportOf(int rank) {
        return Objects.requireNonNull(transports.get(rank));
    }
}
