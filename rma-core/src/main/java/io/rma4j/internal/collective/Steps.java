package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.Reducer;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.WorkBuffer;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The list of steps that this rank takes in one collective. A step is an exchange of at most one send and one receive,
 * or else a local copy or combination. Each begins when the one before it has ended. Making a list touches no data.
 */
final class Steps {
    static final int NOBODY = -1;
    static final MemorySegment NOTHING = Buffer.NONE.memory();

    /** Finds room for a message whose size only its sender knows. */
    interface Allocator {
        /** Returns memory for a size that comes from a peer. If it is smaller than that, the ranks disagree. */
        MemorySegment bufferFor(int rank, long size);
    }

    /** Plans a long collective a part at a time. */
    interface Continuation {
        /** Adds the next steps to an empty list, or returns false if there are no more. */
        boolean addNext(Steps steps);

        /** Lets go of the caller's buffers. */
        void end();
    }

    /** One step. They are reused, so that small collectives allocate nothing. */
    static final class Step {
        int to;
        int from;

        /** What is sent. In a local step it takes the place of the data received. */
        MemorySegment out = NOTHING;

        long outSize;
        MemorySegment in = NOTHING;

        // Where the bytes of a local step start. The second counts for the operand as well.
        long outAt;
        long inAt;

        @Nullable
        Allocator allocator;

        /** If not null, {@link #in} gets this combined with the data, rather than the data. */
        @Nullable
        MemorySegment operand;

        boolean dataOnLeft;
    }

    /** Memory for partial results. */
    final WorkBuffer work = new WorkBuffer();

    // How this list's steps combine: by the reducer if there is one.
    Element element = Element.BYTE;
    Op op = Op.OR;

    @Nullable
    Reducer reducer;

    long elementBytes = 1;

    private final WorkBuffer incoming = new WorkBuffer();
    private Step[] list = {};
    private int count;
    private @Nullable Continuation continuation;

    int count() {
        return count;
    }

    Step get(int index) {
        return list[index];
    }

    /** Empties the list, and lets go of the caller's buffers. */
    void clear() {
        dropSteps();
        if (continuation != null) {
            continuation.end();
            continuation = null;
        }
        reducer = null;
        work.trim();
        incoming.trim();
    }

    /** Names what plans the steps that follow those in the list. */
    void continueWith(Continuation next) {
        continuation = next;
    }

    /** Replaces the steps, which have all ended, by the next ones, or returns false if there are no more. */
    boolean refill() {
        if (continuation == null) {
            return false;
        }
        dropSteps();
        return continuation.addNext(this);
    }

    private void dropSteps() {
        while (count > 0) {
            Step step = list[--count];
            step.out = NOTHING;
            step.in = NOTHING;
            step.operand = null;
            step.allocator = null;
        }
    }

    void send(int rank, MemorySegment data) {
        send(rank, data, data.byteSize());
    }

    /** Sends the first {@code size} bytes of {@code data}. */
    void send(int rank, MemorySegment data, long size) {
        Step step = add();
        step.to = rank;
        step.out = data;
        step.outSize = size;
    }

    /** Receives. A receive that directly follows a send shares its step, so ranks that send to each other both go on. */
    void receive(int rank, MemorySegment into) {
        receiving(rank).in = into;
    }

    /** Receives into what the allocator gives, if there is one. */
    void receive(int rank, MemorySegment into, @Nullable Allocator allocator) {
        receive(rank, into);
        list[count - 1].allocator = allocator;
    }

    /**
     * Receives, and stores the data combined with {@code mine}, which may be the very bytes of {@code into}.
     *
     * @param dataOnLeft whether the data stands for ranks that come before those of {@code mine}
     */
    void receiveCombined(int rank, boolean dataOnLeft, MemorySegment mine, MemorySegment into) {
        Step step = receiving(rank);
        if (reducer != null
                || step.out.equals(into)
                || step.out.asOverlappingSlice(into).isPresent()) {
            // The data is not combined as it lands: a handler must not run the user's code, nor change what is being
            // sent.
            MemorySegment data = incoming.take(into.byteSize());
            step.in = data;
            copy(data, 0, into, 0, into.byteSize());
            step = list[count - 1];
        }
        step.in = into;
        step.operand = mine;
        step.dataOnLeft = dataOnLeft;
    }

    void copy(MemorySegment from, MemorySegment into) {
        if (!from.equals(into)) {
            copy(from, 0, into, 0, from.byteSize());
        }
    }

    void copy(MemorySegment from, long at, MemorySegment into, long intoAt, long bytes) {
        Step step = add();
        step.out = from;
        step.outAt = at;
        step.outSize = bytes;
        step.in = into;
        step.inAt = intoAt;
    }

    /** Combines values into memory, by the operation. */
    void combine(MemorySegment values, long at, MemorySegment into, long intoAt, long bytes) {
        copy(values, at, into, intoAt, bytes);
        list[count - 1].operand = into;
    }

    private Step receiving(int rank) {
        boolean followsSend = count > 0 && list[count - 1].to != NOBODY && list[count - 1].from == NOBODY;
        Step step = followsSend ? list[count - 1] : add();
        step.from = rank;
        return step;
    }

    private Step add() {
        if (count == list.length) {
            Step[] longer = Arrays.copyOf(list, 2 * count + 2);
            for (int i = count; i < longer.length; i++) {
                longer[i] = new Step();
            }
            list = longer;
        }
        Step step = list[count++];
        step.to = NOBODY;
        step.from = NOBODY;
        return step;
    }
}
