package io.rma4j.internal.window.target;

import io.rma4j.internal.engine.Closing;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.ElementMemory;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.target.Exposure.Region;
import java.util.function.LongPredicate;

/** One thread's wait for a long in this rank's own memory. The user's predicate never runs under the progress lock. */
public final class SignalWait implements Condition {
    private final Routes routes;
    private final Exposure exposure;
    private final Stripes stripes;
    private final Context context;
    private final long index;
    private final long offset;

    private boolean anyValue = true;
    private long value;

    public SignalWait(Routes routes, Exposure exposure, Stripes stripes, long index) {
        this.routes = routes;
        this.exposure = exposure;
        this.stripes = stripes;
        this.context = routes.context;
        this.index = index;
        this.offset = index << routes.element.shift();
    }

    public long await(LongPredicate done) {
        Engine engine = context.engine();
        do {
            engine.lock();
            try {
                routes.checkOpen();
                // What this rank has yet to send may be what the signal answers.
                engine.push();
                context.await(this, 0);
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
        } while (!done.test(value));
        return value;
    }

    @Override
    public String describe(long unused) {
        return "any rank to change the long at index " + index + " from " + value;
    }

    @Override
    public void whenLate(long unused) {
        context.closing().watchOthers();
    }

    @Override
    public boolean isMet(long unused) {
        Region region = exposure.find(offset, offset + Long.BYTES);
        if (region == null) {
            throw new IndexOutOfBoundsException(
                    "rank " + context.rank() + ": awaitLong names index " + index + ", where nothing is attached");
        }
        long at = offset - region.start;
        if (!anyValue && load(region, at) == value) {
            Closing closing = context.closing();
            if (closing.areOthersGone()) {
                throw closing.unmatchedByAll("setting the long that it awaits at index " + index);
            }
            return false;
        }
        // Under the stripe the value is whole, however the memory is aligned, and the data before it is visible.
        if (!stripes.tryLock(at)) {
            return false;
        }
        try {
            value = load(region, at);
        } finally {
            stripes.unlock(at);
        }
        anyValue = false;
        return true;
    }

    private static long load(Region region, long at) {
        ElementMemory elements = region.elements();
        return elements.load(elements.view(), Element.LONG, at);
    }
}
