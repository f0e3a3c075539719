package io.rma4j.internal.sim;

import io.rma4j.DynamicWindow;
import io.rma4j.internal.sim.race.WindowMember;
import java.lang.foreign.MemorySegment;

/** A dynamic window never gives an index twice, so the race checker needs to know nothing of what is attached. */
final class SimDynamicWindow extends SimWindow implements DynamicWindow {
    private final DynamicWindow inner;

    SimDynamicWindow(SimRank node, DynamicWindow inner, WindowMember order, int elementBytes, int rank) {
        super(node, inner, order, elementBytes, rank);
        this.inner = inner;
    }

    @Override
    public long attach(MemorySegment memory) {
        try (SimCall _ = node.call("attach", SimCall.NOBODY)) {
            return inner.attach(memory);
        }
    }

    @Override
    public void detach(long index) {
        try (SimCall _ = node.call("detach", SimCall.NOBODY)) {
            inner.detach(index);
        }
    }
}
