package io.rma4j.internal.engine;

import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Acts on one type of record, under the progress lock. It never waits. */
@FunctionalInterface
public interface Handler {
    /** Returns false to be given the same record again later, before any other from that peer. */
    boolean handle(Message message);

    /**
     * Returns the memory that handling this piece would overwrite with its data, if that is all that it does with the
     * data. Only the words have arrived. It is asked again before each part lands, so the answer may change to null.
     */
    default @Nullable MemorySegment placeOf(Message message) {
        return null;
    }

    /** Returns a handler whose pieces may land in place. It must leave out {@link Message#placed} bytes. */
    static Handler placing(Handler handler, Function<Message, @Nullable MemorySegment> places) {
        return new Handler() {
            @Override
            public boolean handle(Message message) {
                return handler.handle(message);
            }

            @Override
            public @Nullable MemorySegment placeOf(Message message) {
                return places.apply(message);
            }
        };
    }
}
