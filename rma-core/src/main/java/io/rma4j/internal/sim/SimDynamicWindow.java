package io.rma4j.internal.sim;

import io.rma4j.DynamicWindow;
import io.rma4j.internal.sim.race.Participant;
import java.lang.foreign.MemorySegment;

/** A dynamic window never gives an index twice, so the race checker needs to know nothing of what is attached. */
final class SimDynamicWindow extends SimWindow implements DynamicWindow {
    private final DynamicWindow inner;

    SimDynamicWindow(Node node, DynamicWindow inner, Participant order, int elementBytes, int rank) {
        super(node, inner, order, elementBytes, rank);
        this.inner = inner;
    }

    @Override
    public long attach(MemorySegment memory) {
        try (Call _ = node.call("attach", Call.NOBODY)) {
            return inner.attach(memory);
        }
    }

    @Override
    public void detach(long index) {
        try (Call _ = node.call("detach", Call.NOBODY)) {
            inner.detach(index);
        }
    }
}
