package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The route to memory that only its owner can touch: each operation takes the progress lock, and becomes records. */
final class HandlerRoute extends Route {
    /** This rank's operations at the other. */
    final Outbound outbound;

    /** The other rank's operations here. */
    final Inbound inbound = new Inbound();

    private final Engine engine;

    HandlerRoute(Routes routes, int rank, long bytes, WindowMemory memory, @Nullable Route earlier) {
        super(rank, bytes, memory, earlier);
        this.engine = routes.context().engine();
        this.outbound = new Outbound(routes, rank);
    }

    @Override
    void put(long offset, Element element, long bits) {
        write(MessageType.PUT_SCALAR, ScalarMessages.word(offset, element, Op.REPLACE), bits);
    }

    @Override
    long get(long offset, Element element) {
        return fetch(ScalarMessages.word(offset, element, Op.NO_OP), 0, 0, ScalarMessages.READ);
    }

    @Override
    void accumulate(long offset, Element element, long bits, Op op) {
        write(MessageType.ACCUMULATE_SCALAR, ScalarMessages.word(offset, element, op), bits);
    }

    @Override
    long getAndAccumulate(long offset, Element element, long bits, Op op) {
        return fetch(ScalarMessages.word(offset, element, op), bits, 0, ScalarMessages.COMBINE);
    }

    @Override
    long compareAndExchange(long offset, Element element, long expected, long bits) {
        return fetch(ScalarMessages.word(offset, element, Op.REPLACE), bits, expected, ScalarMessages.COMPARE);
    }

    @Override
    void put(long offset, MemorySegment source) {
        perform(Plan.put(offset, source));
    }

    @Override
    void get(long offset, MemorySegment destination) {
        perform(Plan.get(offset, destination));
    }

    @Override
    void putSignal(long offset, MemorySegment source, long signalOffset, long signal, Op op) {
        long word = ScalarMessages.word(signalOffset, Element.LONG, op);
        engine.lock();
        try {
            Operation data = outbound.start(Plan.put(offset, source));
            if (source.byteSize() == 0) {
                outbound.write(MessageType.ACCUMULATE_SCALAR, word, signal);
            } else {
                outbound.signal(word, signal);
            }
            engine.push();
            finish(data);
        } finally {
            engine.unlock();
        }
    }

    @Override
    void perform(Plan plan) {
        engine.lock();
        try {
            finish(outbound.start(plan));
        } finally {
            engine.unlock();
        }
    }

    @Override
    Request begin(Plan plan) {
        engine.lock();
        try {
            Operation operation = outbound.start(plan);
            return operation != null ? operation : Completion.done(engine);
        } finally {
            engine.unlock();
        }
    }

    @Override
    void flush() {
        engine.lock();
        try {
            outbound.requestFlush();
            outbound.awaitFlush();
        } finally {
            engine.unlock();
        }
    }

    @Override
    void reportRefusal() {
        outbound.reportRefusal();
    }

    private void write(MessageType type, long word, long bits) {
        engine.lock();
        try {
            outbound.write(type, word, bits);
        } finally {
            engine.unlock();
        }
    }

    private long fetch(long word, long bits, long expected, int mode) {
        engine.lock();
        try {
            return outbound.fetch(word, bits, expected, mode);
        } finally {
            engine.unlock();
        }
    }

    private static void finish(@Nullable Operation operation) {
        if (operation != null) {
            operation.awaitLocked();
        }
    }
}
