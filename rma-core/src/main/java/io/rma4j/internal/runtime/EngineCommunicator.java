package io.rma4j.internal.runtime;

import io.rma4j.Communicator;
import io.rma4j.DynamicWindow;
import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.collective.CollectiveCommunicator;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.message.Messenger;
import io.rma4j.internal.window.WindowMaker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Optional;

/** A communicator: one context, with its collectives and its messages. */
final class EngineCommunicator extends CollectiveCommunicator implements ResourceOwner {
    private final RankRuntime runtime;
    private final Context context;
    private final boolean isWorld;
    private final Messenger messenger;

    /** Makes a communicator, which takes records from now on. */
    EngineCommunicator(RankRuntime runtime, Context context, boolean isWorld) {
        super(context);
        this.runtime = runtime;
        this.context = context;
        this.isWorld = isWorld;
        this.messenger = new Messenger(context);
        context.engine().locked(() -> context.engine().bind(context));
    }

    @Override
    public int rank() {
        return context.rank();
    }

    @Override
    public int size() {
        return context.size();
    }

    @Override
    public Communicator split(int colour, int key) {
        return Splitter.split(runtime, collectives, colour, key);
    }

    @Override
    public Communicator splitByHost() {
        return split(context.engine().hosts().of(context.engine().rank()), rank());
    }

    @Override
    public Window allocate(ValueLayout element, long length) {
        return WindowMaker.allocate(collectives, this, element, length);
    }

    @Override
    public Window expose(ValueLayout element, MemorySegment memory) {
        return WindowMaker.expose(collectives, this, element, memory);
    }

    @Override
    public DynamicWindow dynamicWindow(ValueLayout element) {
        return WindowMaker.dynamic(collectives, this, element);
    }

    @Override
    public void send(int target, int tag, MemorySegment data) {
        messenger.send(target, tag, Buffer.of(data));
    }

    @Override
    public void send(int target, int tag, MemorySegment data, Datatype type) {
        messenger.send(target, tag, Buffer.of(data, type));
    }

    @Override
    public Status receive(int source, int tag, MemorySegment into) {
        return messenger.receive(source, tag, Buffer.of(into));
    }

    @Override
    public Status receive(int source, int tag, MemorySegment into, Datatype type) {
        return messenger.receive(source, tag, Buffer.of(into, type));
    }

    @Override
    public Request sendAsync(int target, int tag, MemorySegment data) {
        return messenger.sendAsync(target, tag, Buffer.of(data));
    }

    @Override
    public Request sendAsync(int target, int tag, MemorySegment data, Datatype type) {
        return messenger.sendAsync(target, tag, Buffer.of(data, type));
    }

    @Override
    public Request receiveAsync(int source, int tag, MemorySegment into) {
        return messenger.receiveAsync(source, tag, Buffer.of(into));
    }

    @Override
    public Request receiveAsync(int source, int tag, MemorySegment into, Datatype type) {
        return messenger.receiveAsync(source, tag, Buffer.of(into, type));
    }

    @Override
    public Status sendReceive(
            int target, int sendTag, MemorySegment data, int source, int receiveTag, MemorySegment into) {
        return messenger.sendReceive(target, sendTag, Buffer.of(data), source, receiveTag, Buffer.of(into));
    }

    @Override
    public Status probe(int source, int tag) {
        return messenger.probe(source, tag);
    }

    @Override
    public Optional<Status> tryProbe(int source, int tag) {
        return messenger.tryProbe(source, tag);
    }

    @Override
    public void abort(int status, String reason) {
        runtime.abort(status, reason);
    }

    @Override
    public void adopt(AutoCloseable resource) {
        runtime.resources().adopt(resource);
    }

    @Override
    public void disown(AutoCloseable resource) {
        runtime.resources().disown(resource);
    }

    @Override
    public void close() {
        if (isWorld) {
            runtime.leave();
        } else {
            context.engine().locked(this::closeLocked);
            disown(this);
        }
    }

    void closeLocked() {
        if (!context.closing().isClosed()) {
            messenger.close();
            context.closing().close(collectives.sequence().finished());
        }
    }

    void awaitAllClosed() {
        context.closing().awaitAll();
    }
}
