package io.rma4j.bench.explore;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Op;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Each rank puts data with a signal to one other, which compares its memory as soon as it sees the signal. */
final class SignalPhase implements Phase {
    private final WindowModel model;
    private final int[] targets;
    private final long[][] data;
    private final long[][] expected;

    SignalPhase(WindowModel model, RandomChoices choices) {
        this.model = model;
        targets = choices.permutation(model.cells.length);
        data = new long[targets.length][];
        for (int origin = 0; origin < targets.length; origin++) {
            long[] cells = model.cells[targets[origin]];
            data[origin] = choices.longs(choices.between(0, model.signalIndex()));
            System.arraycopy(data[origin], 0, cells, 0, data[origin].length);
            cells[model.signalIndex()]++;
        }
        expected = model.snapshot();
    }

    @Override
    public void run(RankState rank) {
        RankState.OpenWindow open = rank.windows.get(model.number);
        Window window = open.window();
        int target = targets[rank.rank];
        long start = open.starts().get(target);
        long[] mine = expected[rank.rank];
        rank.world.barrier();
        window.lockAll();
        MemorySegment source = MemorySegment.ofArray(data[rank.rank].clone());
        window.putSignal(target, start, source, start + model.signalIndex(), 1, Op.SUM);
        source.fill((byte) -1);
        var _ = window.awaitLong(
                open.starts().get(rank.rank) + model.signalIndex(), signal -> signal == mine[model.signalIndex()]);
        Model.expect("window " + model.number, mine, open.memory().toArray(JAVA_LONG));
        window.unlockAll();
    }

    @Override
    public String toString() {
        return "signals on window " + model.number + " to ranks " + Arrays.toString(targets);
    }
}
