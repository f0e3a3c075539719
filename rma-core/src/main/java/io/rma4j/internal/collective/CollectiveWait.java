package io.rma4j.internal.collective;

import io.rma4j.internal.deadlock.BlockingCall;
import io.rma4j.internal.deadlock.WaitCycles;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;

/** A wait for another rank's part in the current collective. If it lasts, it asks whether that part will ever come. */
abstract class CollectiveWait implements Condition, BlockingCall {
    final Context context;
    final CallSequence sequence;

    /** How often the present wait has been late. Subclasses clear it whenever they get further. */
    int questions;

    CollectiveWait(Context context, CallSequence sequence) {
        this.context = context;
        this.sequence = sequence;
    }

    /** Returns the rank whose call alone can end the present wait, or {@link Steps#NOBODY}. */
    abstract int neededRank();

    @Override
    public final String describe(long argument) {
        return sequence.describeWait();
    }

    @Override
    public final void whenLate(long argument) {
        sequence.probe();
        if (++questions > WaitCycles.LATE_BEFORE_BLOCKED) {
            WaitCycles.of(context.engine()).declare(this, questions);
        }
    }

    @Override
    public final int blockedOn() {
        int rank = questions > WaitCycles.LATE_BEFORE_BLOCKED && sequence.isWaiting() ? neededRank() : Steps.NOBODY;
        return rank == Steps.NOBODY ? rank : context.group().member(rank);
    }

    @Override
    public final String describeCall() {
        return sequence.toString();
    }

    @Override
    public final void giveUp(String reason, int culprit) {
        sequence.breakGroup(reason, culprit);
    }
}
