package io.rma4j.internal.message;

import static io.rma4j.internal.engine.MessageType.ACCEPT;
import static io.rma4j.internal.engine.MessageType.EAGER;
import static io.rma4j.internal.engine.MessageType.EAGER_CREDIT;
import static io.rma4j.internal.engine.MessageType.OFFER;
import static io.rma4j.internal.engine.MessageType.PAYLOAD;
import static io.rma4j.internal.engine.MessageType.WITHDRAW;

import io.rma4j.Communicator;
import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Buffer;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's tagged messages: checks the arguments, takes the progress lock, and waits. As an {@link IntConsumer} it
 * learns of a rank that has closed, and as a {@link Runnable} that all have.
 */
public final class Messenger implements Handler, IntConsumer, Runnable {
    /** The size from which an {@code Async} transfer is worth waking the background thread for. */
    private static final long HAND_OVER_BYTES = 128 << 10;

    private final Context context;
    private final Engine engine;
    private final Sender sender;
    private final Matcher matcher;
    private final Map<Integer, Partner> partners = new HashMap<>();
    private @Nullable Partner lastPartner;

    /** Kept from one blocking call for the next. */
    private @Nullable Receive spare;

    /** Makes the messenger of a context, which takes its records from now on. It needs the lock. */
    public Messenger(Context context) {
        this.context = context;
        this.engine = context.engine();
        this.sender = new Sender(context);
        this.matcher = new Matcher(context);
        context.closing().whenGone(this);
        context.closing().whenReleased(this);
        context.on(this, EAGER, EAGER_CREDIT, OFFER, ACCEPT, WITHDRAW, PAYLOAD);
    }

    public void send(int target, int tag, Buffer data) {
        checkSend(target, tag, data, false);
        engine.lock();
        try {
            context.checkOpen();
            Send send = startSend(target, tag, data, true);
            if (send != null) {
                send.awaitLocked();
            }
            engine.push();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    public Request sendAsync(int target, int tag, Buffer data) {
        checkSend(target, tag, data, true);
        engine.lock();
        try {
            context.checkOpen();
            Completion send = startSend(target, tag, data, false);
            return started(send != null ? send : Completion.done(engine), data);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    /** Receives, or probes if there is no buffer. */
    public Status receive(int source, int tag, @Nullable Buffer into) {
        checkEnvelope(source, tag);
        if (into != null) {
            into.check(context.rank(), true, false);
        }
        engine.lock();
        try {
            context.checkOpen();
            return awaitReceive(startReceive(source, tag, into));
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    public Request receiveAsync(int source, int tag, Buffer into) {
        checkEnvelope(source, tag);
        into.check(context.rank(), true, true);
        engine.lock();
        try {
            context.checkOpen();
            Receive receive = new Receive(matcher);
            matcher.start(receive, source, tag, into);
            return started(receive, into);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    public Status sendReceive(int target, int sendTag, Buffer data, int source, int receiveTag, Buffer into) {
        checkSend(target, sendTag, data, false);
        checkEnvelope(source, receiveTag);
        into.check(context.rank(), true, false);
        if (data.memory().asOverlappingSlice(into.memory()).isPresent()) {
            throw new IllegalArgumentException("rank " + context.rank() + ": the buffers of sendReceive overlap");
        }
        engine.lock();
        try {
            context.checkOpen();
            Receive receive = startReceive(source, receiveTag, into);
            try {
                Send send = startSend(target, sendTag, data, true);
                if (send != null) {
                    awaitSendBeside(send, receive);
                }
            } catch (RuntimeException e) {
                giveUp(receive, e);
                throw e;
            }
            return awaitReceive(receive);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    public Optional<Status> tryProbe(int source, int tag) {
        checkEnvelope(source, tag);
        Status status = peek(source, tag);
        if (status == null) {
            engine.pollOnce();
            status = peek(source, tag);
        }
        return Optional.ofNullable(status);
    }

    /** Ends the calls that a closed communicator can no longer finish. It needs the lock. */
    public void close() {
        matcher.close();
        for (Partner partner : partners.values()) {
            for (Receive receive : partner.accepted.values()) {
                receive.finish(context.closedError());
            }
            partner.accepted.clear();
        }
        sender.close();
    }

    @Override
    @SuppressWarnings("IfChainToSwitch") // A switch on another file's enum loads one more class.
    public boolean handle(Message message) {
        MessageType type = message.type();
        Partner partner = partner(message.source());
        if (type == EAGER || type == OFFER) {
            return matcher.onMessage(partner, message, type == EAGER);
        } else if (type == PAYLOAD) {
            return matcher.onPayload(partner, message);
        } else if (type == ACCEPT) {
            sender.onAccept(partner, message.word(0));
        } else if (type == WITHDRAW) {
            matcher.onWithdraw(partner, message.word(0));
        } else {
            Message.require(
                    message.word(0) > 0 && message.word(0) <= partner.spent, "it returns credit that was not spent");
            partner.spent -= message.word(0);
        }
        return true;
    }

    @Override
    public @Nullable MemorySegment placeOf(Message message) {
        return message.type() == PAYLOAD ? matcher.placeOf(partner(message.source()), message) : null;
    }

    @Override
    public void accept(int goneRank) {
        sender.onGone(goneRank);
        matcher.failHopeless();
    }

    @Override
    public void run() {
        sender.release();
    }

    private Partner partner(int rank) {
        Partner partner = lastPartner;
        if (partner == null || partner.rank != rank) {
            partner = partners.get(rank);
            if (partner == null) {
                partner = new Partner(context, rank);
                partners.put(rank, partner);
            }
            lastPartner = partner;
        }
        return partner;
    }

    private @Nullable Status peek(int source, int tag) {
        engine.lock();
        try {
            context.checkOpen();
            Envelope envelope = matcher.unexpected.first(source, tag);
            return envelope == null ? null : envelope.status();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    private Request started(Completion request, Buffer buffer) {
        engine.push();
        if (buffer.size() >= HAND_OVER_BYTES && !request.isFinished()) {
            engine.handOver();
        }
        return request;
    }

    private @Nullable Send startSend(int target, int tag, Buffer data, boolean blocking) {
        Send send = sender.start(partner(target), tag, data, blocking);
        matcher.ownInFlight += target == context.rank() ? 1 : 0;
        return send;
    }

    private Receive startReceive(int source, int tag, @Nullable Buffer into) {
        Receive receive = spare != null ? spare : new Receive(matcher);
        spare = null;
        matcher.start(receive, source, tag, into);
        return receive;
    }

    private Status awaitReceive(Receive receive) {
        try {
            receive.awaitLocked();
        } finally {
            engine.push();
        }
        receive.into.clear();
        spare = receive;
        return receive.matched();
    }

    /** Makes sure that a receive touches its buffer no more. */
    private void giveUp(Receive receive, RuntimeException why) {
        var _ = matcher.unpost(receive);
        for (Partner partner : partners.values()) {
            partner.accepted.values().remove(receive);
        }
        receive.finish(why);
    }

    /** Two ranks whose receives are both too small would each wait for ever for the other to take its message. */
    private void awaitSendBeside(Send send, Receive receive) {
        Condition sentOrStuck = new Condition() {
            @Override
            public boolean isMet(long unused) {
                return send.isFinished() || receive.tooSmall;
            }

            @Override
            public String describe(long unused) {
                return send.description();
            }

            @Override
            public void whenLate(long unused) {
                send.whenLate();
            }
        };
        engine.await(sentOrStuck, 0);
        if (!receive.tooSmall || !send.copyData()) {
            send.awaitLocked();
        }
    }

    private void checkSend(int target, int tag, Buffer data, boolean borrowed) {
        context.checkOpen();
        context.checkRank(target, "target");
        checkTag(tag);
        data.check(context.rank(), false, borrowed);
    }

    private void checkEnvelope(int source, int tag) {
        context.checkOpen();
        if (source != Communicator.ANY_SOURCE) {
            context.checkRank(source, "source");
        }
        if (tag != Communicator.ANY_TAG) {
            checkTag(tag);
        }
    }

    private void checkTag(int tag) {
        if (tag < 0) {
            throw new IllegalArgumentException(
                    "rank " + context.rank() + ": the tag is " + tag + ", but must be 0 or more");
        }
    }
}
