package io.rma4j.internal.runtime;

import io.rma4j.Communicator;
import io.rma4j.DynamicWindow;
import io.rma4j.Mailbox;
import io.rma4j.Request;
import io.rma4j.Statistics;
import io.rma4j.Status;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.collective.CollectiveCommunicator;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Platform;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.message.Messenger;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.window.WindowMaker;
import io.rma4j.internal.window.direct.BlockStore;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A communicator: one context, with its collectives and its messages. */
final class EngineCommunicator extends CollectiveCommunicator implements ResourceOwner, Handler {
    private final RankRuntime runtime;
    private final Context context;
    private final Engine engine;
    private final boolean isWorld;
    private @Nullable BlockStore blocks;

    /** Made by the first call or record that needs it, as many programs send no messages. */
    private volatile @Nullable Messenger messenger;

    /** Makes a communicator, which takes records from now on. */
    EngineCommunicator(RankRuntime runtime, Context context, boolean isWorld) {
        super(context);
        this.runtime = runtime;
        this.context = context;
        this.engine = context.engine();
        this.isWorld = isWorld;
        context.on(this, MessageType.EAGER, MessageType.OFFER, MessageType.WITHDRAW);
        engine.register(context);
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
        try (ObservedCall call = context.observe(CallType.ALL_TO_ALL, "split", Observer.EVERYONE)) {
            Communicator child = new Splitter(runtime, collectives, colour, key).make();
            adopt(child);
            return call.returning(child);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    @Override
    public Communicator splitByHost() {
        return split(engine.hosts().of(engine.rank()), rank());
    }

    @Override
    public Window allocate(ValueLayout element, long length) {
        try (ObservedCall call = context.observe(CallType.ALL_TO_ALL, "allocate", Observer.EVERYONE)) {
            return call.returning(new WindowMaker(collectives, blocks(), this, element).allocate(length));
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    @Override
    public Window expose(ValueLayout element, MemorySegment memory) {
        try (ObservedCall call = context.observe(CallType.ALL_TO_ALL, "expose", Observer.EVERYONE)) {
            Window window = new WindowMaker(collectives, blocks(), this, element).expose(memory);
            // The program has the memory already, which this tells an observer.
            var _ = window.local();
            return call.returning(window);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    @Override
    public DynamicWindow dynamicWindow(ValueLayout element) {
        try (ObservedCall call = context.observe(CallType.ALL_TO_ALL, "dynamicWindow", Observer.EVERYONE)) {
            return call.returning(new WindowMaker(collectives, blocks(), this, element).dynamic());
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    @Override
    public Mailbox mailbox(Mailbox.Handler handler) {
        try {
            return runtime.mailboxes().open(collectives, this, handler);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    @Override
    public void send(int target, int tag, MemorySegment data) {
        send(target, tag, Buffer.of(data));
    }

    @Override
    public void send(int target, int tag, MemorySegment data, Datatype type) {
        send(target, tag, Buffer.of(data, type));
    }

    @Override
    public Status receive(int source, int tag, MemorySegment into) {
        return receive(source, tag, Buffer.of(into));
    }

    @Override
    public Status receive(int source, int tag, MemorySegment into, Datatype type) {
        return receive(source, tag, Buffer.of(into, type));
    }

    @Override
    public Request sendAsync(int target, int tag, MemorySegment data) {
        return sendAsync(target, tag, Buffer.of(data));
    }

    @Override
    public Request sendAsync(int target, int tag, MemorySegment data, Datatype type) {
        return sendAsync(target, tag, Buffer.of(data, type));
    }

    @Override
    public Request receiveAsync(int source, int tag, MemorySegment into) {
        return receiveAsync(source, tag, Buffer.of(into));
    }

    @Override
    public Request receiveAsync(int source, int tag, MemorySegment into, Datatype type) {
        return receiveAsync(source, tag, Buffer.of(into, type));
    }

    @Override
    public Status sendReceive(
            int target, int sendTag, MemorySegment data, int source, int receiveTag, MemorySegment into) {
        Buffer sent = Buffer.of(data);
        Buffer received = Buffer.of(into);
        try (ObservedCall call = context.observe(CallType.OTHER, "sendReceive", target)) {
            call.uses(sent, false);
            call.uses(received, true);
            call.sends(target, sendTag);
            call.receives(source, receiveTag);
            return call.found(messenger().sendReceive(target, sendTag, sent, source, receiveTag, received));
        }
    }

    @Override
    public Status probe(int source, int tag) {
        try (ObservedCall call = context.observe(CallType.OTHER, "probe", source)) {
            return call.found(messenger().receive(source, tag, null));
        }
    }

    @Override
    public Optional<Status> tryProbe(int source, int tag) {
        try (ObservedCall call = context.observe(CallType.POLL, "tryProbe", source)) {
            Optional<Status> status = messenger().tryProbe(source, tag);
            if (status.isPresent()) {
                call.found(status.get());
            }
            return status;
        }
    }

    @Override
    public void progress() {
        try (ObservedCall _ = context.observe(CallType.POLL, "progress", Observer.EVERYONE)) {
            context.checkOpen();
            if (context.observer() == null) {
                engine.progress();
            } else {
                // A simulated rank that loops on this must let the others run.
                engine.pollOnce();
            }
        }
    }

    @Override
    public Statistics statistics() {
        try (ObservedCall _ = context.observe(CallType.POLL, "statistics", Observer.EVERYONE)) {
            return engine.statistics();
        }
    }

    @Override
    public void fail(Throwable cause) {
        Objects.requireNonNull(cause, "cause");
        try (ObservedCall _ = context.observe(CallType.OTHER, "fail", Observer.EVERYONE)) {
            engine.fail(engine.failureOf(cause));
        }
    }

    @Override
    public boolean handle(Message first) {
        return messengerLocked().handle(first);
    }

    @Override
    public void abort(int status, String reason) {
        try (ObservedCall _ = context.observe(CallType.OTHER, "abort", Observer.EVERYONE)) {
            runtime.abort(status, reason);
        }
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
        try (ObservedCall _ = context.observe(CallType.CLOSE, "close", Observer.EVERYONE)) {
            if (isWorld) {
                runtime.leave();
            } else {
                engine.locked(this::closeLocked);
                disown(this);
            }
        }
    }

    void closeLocked() {
        if (!context.closing().isClosed()) {
            if (messenger != null) {
                messenger.close();
            }
            context.closing().close(collectives.close());
        }
    }

    void awaitAllClosed() {
        context.closing().awaitAll();
    }

    Platform platform() {
        return engine.platform();
    }

    private void send(int target, int tag, Buffer data) {
        try (ObservedCall call = context.observe(CallType.OTHER, "send", target)) {
            call.uses(data, false);
            call.sends(target, tag);
            messenger().send(target, tag, data);
            call.succeeded();
        }
    }

    private Status receive(int source, int tag, Buffer into) {
        try (ObservedCall call = context.observe(CallType.OTHER, "receive", source)) {
            call.uses(into, true);
            call.receives(source, tag);
            return call.found(messenger().receive(source, tag, into));
        }
    }

    private Request sendAsync(int target, int tag, Buffer data) {
        try (ObservedCall call = context.observe(CallType.OTHER, "sendAsync", target)) {
            call.sends(target, tag);
            return call.started(messenger().sendAsync(target, tag, call.borrows(data, false)));
        }
    }

    private Request receiveAsync(int source, int tag, Buffer into) {
        try (ObservedCall call = context.observe(CallType.OTHER, "receiveAsync", source)) {
            call.receives(source, tag);
            return call.started(messenger().receiveAsync(source, tag, call.borrows(into, true)));
        }
    }

    private synchronized BlockStore blocks() {
        blocks = blocks != null ? blocks : new BlockStore(context);
        return blocks;
    }

    private Messenger messenger() {
        Messenger known = messenger;
        if (known != null) {
            return known;
        }
        engine.lock();
        try {
            context.checkOpen();
            return messengerLocked();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    private Messenger messengerLocked() {
        Messenger made = messenger != null ? messenger : new Messenger(context);
        messenger = made;
        return made;
    }
}
