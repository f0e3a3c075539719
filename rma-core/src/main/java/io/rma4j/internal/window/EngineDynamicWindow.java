package io.rma4j.internal.window;

import io.rma4j.DynamicWindow;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.topology.RankValues;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.direct.WindowMemory;
import io.rma4j.internal.window.target.Attachments;
import io.rma4j.internal.window.wire.BulkRecord;
import java.lang.foreign.MemorySegment;

/** A window whose memory only handlers touch, even for its own rank, so that the progress lock guards detaching. */
final class EngineDynamicWindow extends EngineWindow implements DynamicWindow {

    private final Attachments attachments;

    private EngineDynamicWindow(WindowRoutes routes, ResourceOwner owner, Attachments attachments) {
        super(routes, owner);

        this.attachments = attachments;
    }

    static EngineWindow of(
            Context context, WindowMemory memory, Element element, RankValues sizes, ResourceOwner owner) {
        Attachments attachments = new Attachments(context.rank());
        return new EngineDynamicWindow(
                new WindowRoutes(context, memory, element, sizes, attachments), owner, attachments);
    }

    @Override
    public long attach(MemorySegment memory) {
        WindowMaker.checkExposable(context.rank(), memory, element, "attach");
        try (ObservedCall _ = context.observe(CallType.OTHER, "attach", Observer.EVERYONE)) {
            long offset;
            engine.lock();
            try {
                routes.checkOpen();
                offset = attachments.attach(memory);
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
            reveal(context.rank(), offset, memory);
            return offset >> element.shift();
        }
    }

    @Override
    public void detach(long index) {
        try (ObservedCall call = context.observe(CallType.OTHER, "detach", Observer.EVERYONE)) {
            engine.locked(() -> {
                if (index < 0 || index > BulkRecord.MAX_BYTES || !attachments.detach(index << element.shift())) {
                    throw new IllegalArgumentException(
                            "rank " + context.rank() + ": nothing is attached at index " + index);
                }
            });
            call.detached(index << element.shift());
        }
    }
}
