package io.rma4j.internal.window;

import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.Stripes;

/** Waits for a busy stripe: briefly by spinning, then in the engine, as its holder may be descheduled or dead. */
final class StripeWait {
    private static final int SPINS = 128;

    private final Engine engine;
    private final Stripes stripes;
    private final Condition free;

    StripeWait(Context context, int rank, Stripes stripes) {
        this.engine = context.engine();
        this.stripes = stripes;
        this.free = Condition.of(stripes::isFree, _ -> "another rank to finish an accumulate at " + context.name(rank));
    }

    void untilFree(long offset) {
        for (int spins = 0; spins < SPINS; spins++) {
            Thread.onSpinWait();
            if (stripes.isFree(offset)) {
                return;
            }
        }
        engine.lock();
        try {
            engine.await(free, offset);
        } finally {
            engine.unlock();
        }
    }
}
