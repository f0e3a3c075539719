package io.rma4j.internal.message;

import io.rma4j.Status;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A receive, from its start until its last byte has landed; or a probe, which sees a message and leaves it. */
final class Receive extends Completion {
    final Span into = new Span();
    final KeyedQueues.Entry<Receive> entry = new KeyedQueues.Entry<>(this);

    int source;
    int tag;
    boolean tooSmall;

    /** Above zero while it waits for a message, and then higher than that of any earlier receive. */
    long order;

    private final Matcher matcher;
    private @Nullable Status status;

    /** Negative for a probe. */
    private long capacity;

    Receive(Matcher matcher) {
        super(matcher.context.engine());
        this.matcher = matcher;
    }

    /** Makes this a receive into a buffer, or a probe if there is none. */
    void reset(int source, int tag, @Nullable Buffer buffer) {
        restart();
        this.source = source;
        this.tag = tag;
        tooSmall = false;
        status = null;
        capacity = buffer == null ? -1 : buffer.size();
        if (buffer != null) {
            into.reset(buffer.memory(), 0, buffer.type());
        }
    }

    /** Returns whether it would consume a matching message of this size. */
    boolean takes(long size) {
        return size <= capacity;
    }

    /** Learns its message. A probe is then done, and a receive that is too small fails, so that another can take it. */
    void match(Status message) {
        status = message;
        if (capacity < 0) {
            finish(null);
        } else if (!takes(message.size())) {
            tooSmall = true;
            finish(new IllegalArgumentException("rank " + matcher.context.rank() + ": the message from rank "
                    + message.source() + " with tag " + message.tag() + " has " + message.size()
                    + " bytes, but the buffer is too small, with " + capacity + "; receive it into a larger one"));
        }
    }

    /** Returns whether this thread may write the buffer, and otherwise has the thread that may do so poll. */
    boolean isWritable() {
        if (into.isAccessible()) {
            return true;
        }
        needWaiter();
        return false;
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
                : "the rest of a message from " + matcher.context.name(status.source());
    }

    @Override
    protected void whenLate() {
        if (order > 0) {
            matcher.askAfter(this);
        }
    }

    @Override
    protected boolean isCancellable() {
        return true;
    }

    @Override
    protected boolean withdraw() {
        return matcher.unpost(this);
    }

    @Override
    protected boolean allowsParking() {
        return true;
    }
}
