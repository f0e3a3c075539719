package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.internal.engine.Closing;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.window.Exposure.Region;
import java.util.function.LongPredicate;

/** One thread's wait for a long in this rank's own memory. The user's predicate never runs under the progress lock. */
final class SignalWait {
    private final Target target;
    private final Context context;
    private final long index;
    private final long offset;
    private final Condition changed;
    private boolean anyValue = true;
    private long value;

    SignalWait(Target target, long index, long offset) {
        this.target = target;
        this.context = target.context;
        this.index = index;
        this.offset = offset;
        this.changed = Condition.of(
                _ -> hasChanged(),
                _ -> "any rank to change the long at index " + index + " from " + value,
                _ -> context.closing().watchOthers());
    }

    long await(LongPredicate done) {
        Engine engine = context.engine();
        do {
            engine.lock();
            try {
                target.routes.checkOpen();
                // What this rank has yet to send may be what the signal answers.
                engine.push();
                context.await(changed, 0);
            } finally {
                engine.unlock();
            }
        } while (!done.test(value));
        return value;
    }

    private boolean hasChanged() {
        Region region = target.exposure.find(offset, offset + Long.BYTES);
        if (region == null) {
            throw new IndexOutOfBoundsException(
                    "rank " + context.rank() + ": awaitLong names index " + index + ", where nothing is attached");
        }
        long at = offset - region.start();
        if (!anyValue && region.memory().get(JAVA_LONG_UNALIGNED, at) == value) {
            Closing closing = context.closing();
            if (closing.areOthersGone()) {
                throw closing.unmatchedByAll("setting the long that it awaits at index " + index);
            }
            return false;
        }
        // Under the stripe the value is whole, however the memory is aligned, and the data before it is visible.
        if (!target.stripes.tryLock(at)) {
            return false;
        }
        try {
            value = region.memory().get(JAVA_LONG_UNALIGNED, at);
        } finally {
            target.stripes.unlock(at);
        }
        anyValue = false;
        return true;
    }
}
