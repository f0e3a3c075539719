package io.rma4j.internal.mailbox;

import io.rma4j.Mailbox;
import io.rma4j.internal.collective.CollectiveCalls;
import io.rma4j.internal.collective.CollectiveKind;
import io.rma4j.internal.collective.ContextMaker;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.topology.RankValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One rank's open mailboxes. A thread that waits in one of them cannot run the handlers of another, and the rank that it
 * waits for may in turn be waiting for that other's credit. They know of each other so that the credit can be raised.
 * All but {@link #open} needs the progress lock.
 */
public final class Mailboxes {
    private final long overflowLimit;
    private final List<MailboxChannel> channels = new ArrayList<>();
    private int made;
    private int waiters;

    public Mailboxes(long overflowLimit) {
        this.overflowLimit = overflowLimit;
    }

    /** Makes a mailbox on all ranks of a communicator, or on none. */
    public Mailbox open(CollectiveCalls collectives, ResourceOwner owner, Mailbox.Handler handler) {
        EngineMailbox mailbox = new Maker(collectives, owner, handler).make();
        owner.adopt(mailbox.resource());
        return mailbox;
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

    private final class Maker extends ContextMaker<EngineMailbox> {
        private final ResourceOwner owner;
        private final Mailbox.Handler handler;
        private @Nullable MailboxChannel channel;

        Maker(CollectiveCalls collectives, ResourceOwner owner, Mailbox.Handler handler) {
            super(collectives, CollectiveKind.MAILBOX, 0);
            this.owner = owner;
            this.handler = handler;
        }

        @Override
        protected void prepare(long[] facts) {
            Objects.requireNonNull(handler, "handler");
        }

        @Override
        protected EngineMailbox build(RankValues handles) {
            Context context = new Context(engine, parent.group(), handles, "mailbox");
            engine.lock();
            try {
                channel = new MailboxChannel(context, Mailboxes.this, ++made, overflowLimit);
                channels.add(channel);
                engine.bind(context);
                return new EngineMailbox(context, channel, handler, owner);
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
        }

        @Override
        protected void undo() {
            channels.remove(channel);
        }
    }
}
