package io.rma4j.internal.window.direct;

import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.Stripes;
import java.util.function.LongConsumer;

/** Waits for a busy stripe: briefly by spinning, then in the engine, as its holder may be descheduled or dead. */
final class StripeWait implements LongConsumer, Condition {
    private static final int SPINS = 128;

    private final Context context;
    private final int rank;
    private final Stripes stripes;

    StripeWait(Context context, int rank, Stripes stripes) {
        this.context = context;
        this.rank = rank;
        this.stripes = stripes;
    }

    /** Returns when the stripe of an offset has been seen free. */
    @Override
    public void accept(long offset) {
        for (int spins = 0; spins < SPINS; spins++) {
            Thread.onSpinWait();
            if (stripes.isFree(offset)) {
                return;
            }
        }
        Engine engine = context.engine();
        engine.lock();
        try {
            engine.await(this, offset);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    @Override
    public boolean isMet(long offset) {
        return stripes.isFree(offset);
    }

    @Override
    public String describe(long offset) {
        return "another rank to finish an accumulate at " + context.name(rank);
    }
}
