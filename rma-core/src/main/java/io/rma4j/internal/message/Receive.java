package io.rma4j.internal.message;

import io.rma4j.Status;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A receive, from its start until its last byte has landed. */
final class Receive extends Completion {
    final int source;
    final int tag;
    final Span into;

    private final Matcher matcher;
    private final Context context;
    private final long capacity;
    private @Nullable Status status;
    boolean tooSmall;

    Receive(Matcher matcher, Context context, int source, int tag, Buffer buffer) {
        super(context.engine());
        this.matcher = matcher;
        this.context = context;
        this.source = source;
        this.tag = tag;
        this.into = Span.of(buffer);
        this.capacity = buffer.size();
    }

    /** Takes a message's envelope and returns true, or fails if it does not fit, leaving it to be received again. */
    boolean match(Status envelope) {
        if (envelope.size() > capacity) {
            tooSmall = true;
            finish(new IllegalArgumentException("rank " + context.rank() + ": the message from rank "
                    + envelope.source() + " with tag " + envelope.tag() + " has " + envelope.size()
                    + " bytes, but the buffer is too small, with " + capacity + "; receive it into a larger one"));
            return false;
        }
        status = envelope;
        return true;
    }

    Status awaitStatus() {
        awaitLocked();
        return matched();
    }

    Status matched() {
        return Objects.requireNonNull(status);
    }

    @Override
    public Status status() {
        await();
        return matched();
    }

    @Override
    protected String description() {
        return status == null
                ? matcher.describe(source, tag)
                : "the rest of a message from " + context.name(status.source());
    }

    @Override
    protected void whenLate() {
        if (status == null && !isFinished()) {
            matcher.watch(source);
            if (matcher.isHopeless(source)) {
                matcher.failHopeless();
            }
        }
    }
}
