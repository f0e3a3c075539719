package io.rma4j.internal.mailbox;

import io.rma4j.Mailbox;
import io.rma4j.internal.collective.Agreement;
import io.rma4j.internal.collective.CollectiveCalls;
import io.rma4j.internal.collective.CollectiveKind;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.ResourceOwner;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One rank's open mailboxes. A thread that waits in one of them cannot run the handlers of another, and the rank that it
 * waits for may in turn be waiting for that other's credit. They know of each other so that the credit can be raised.
 * All but {@link #open} needs the progress lock.
 */
public final class Mailboxes {
    private static final int NO_HANDLE = -1;

    private final long overflowLimit;
    private final List<MailboxChannel> channels = new ArrayList<>();
    private int made;
    private int waiters;

    public Mailboxes(long overflowLimit) {
        this.overflowLimit = overflowLimit;
    }

    /** Makes a mailbox on all ranks of a communicator, or on none. */
    public Mailbox open(CollectiveCalls collectives, ResourceOwner owner, Mailbox.Handler handler) {
        Context parent = collectives.context();
        Engine engine = parent.engine();
        parent.checkOpen();
        RuntimeException problem = null;
        int handle = NO_HANDLE;
        try {
            Objects.requireNonNull(handler, "handler");
            handle = engine.reserveHandle();
        } catch (RuntimeException e) {
            problem = e;
        }
        int[] handles = new int[parent.size()];
        EngineMailbox mailbox = null;
        try {
            MemorySegment mine = MemorySegment.ofArray(new int[] {handle});
            collectives.allGather(CollectiveKind.MAILBOX, mine, MemorySegment.ofArray(handles), null);
            if (problem == null) {
                mailbox = bind(new Context(engine, parent.group(), rank -> handles[rank], "mailbox"), handler, owner);
            }
            Agreement.conclude(collectives, CollectiveKind.MAILBOX, problem);
        } catch (RuntimeException e) {
            int reserved = handle;
            if (reserved != NO_HANDLE) {
                engine.locked(() -> {
                    channels.removeIf(channel -> channel.handle() == reserved);
                    engine.releaseHandle(reserved);
                });
            }
            throw e;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
        owner.adopt(Objects.requireNonNull(mailbox).resource());
        return mailbox;
    }

    private EngineMailbox bind(Context context, Mailbox.Handler handler, ResourceOwner owner) {
        Engine engine = context.engine();
        engine.lock();
        try {
            var channel = new MailboxChannel(context, this, ++made, overflowLimit);
            channels.add(channel);
            engine.bind(context);
            return new EngineMailbox(context, channel, handler, owner);
        } finally {
            engine.held = 0;
        }
    }

    void remove(MailboxChannel channel) {
        channels.remove(channel);
    }

    void beginWait() {
        waiters++;
    }

    void endWait() {
        waiters--;
    }

    boolean isAnyWaiting() {
        return waiters > 0;
    }

    void widenAll() {
        for (MailboxChannel channel : channels) {
            channel.widen();
        }
    }
}
