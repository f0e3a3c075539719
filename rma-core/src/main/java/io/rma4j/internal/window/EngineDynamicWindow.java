package io.rma4j.internal.window;

import io.rma4j.DynamicWindow;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;

/** A window whose memory only handlers touch, even for its own rank, so that the progress lock guards detaching. */
final class EngineDynamicWindow extends EngineWindow implements DynamicWindow {
    private final Routes routes;
    private final Engine engine;
    private final Element element;
    private final Attachments attachments;

    EngineDynamicWindow(
            Routes routes, WindowMemory memory, Element element, ResourceOwner owner, Attachments attachments) {
        super(routes, memory, element, owner, attachments);
        this.routes = routes;
        this.engine = routes.context().engine();
        this.element = element;
        this.attachments = attachments;
    }

    @Override
    public long attach(MemorySegment memory) {
        WindowMaker.checkExposable(routes.context().rank(), memory, element, "attach");
        engine.lock();
        try {
            routes.checkOpen();
            return attachments.attach(memory) >> element.shift();
        } finally {
            engine.unlock();
        }
    }

    @Override
    public void detach(long index) {
        engine.locked(() -> {
            if (index < 0 || index > Checks.MAX_BYTES || !attachments.detach(index << element.shift())) {
                throw new IllegalArgumentException(
                        "rank " + routes.context().rank() + ": nothing is attached at index " + index);
            }
        });
    }
}
