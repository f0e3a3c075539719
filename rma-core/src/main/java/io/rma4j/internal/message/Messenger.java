package io.rma4j.internal.message;

import io.rma4j.Communicator;
import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.Buffer;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A communicator's tagged messages: checks the arguments, takes the progress lock, and waits. */
public final class Messenger {
    private final Context context;
    private final Engine engine;
    private final Sender sender;
    private final Matcher matcher;

    public Messenger(Context context) {
        this.context = context;
        this.engine = context.engine();
        this.sender = new Sender(context);
        this.matcher = new Matcher(context);
        context.closing().whenGone(rank -> {
            sender.onGone(rank);
            matcher.failHopeless();
        });
        context.closing().whenReleased(sender::release);
    }

    public void send(int target, int tag, Buffer data) {
        checkSend(target, tag, data, false);
        var _ = locked(() -> {
            Send send = startSend(target, tag, data, true);
            if (send != null) {
                send.awaitLocked();
            }
            return true;
        });
    }

    public Request sendAsync(int target, int tag, Buffer data) {
        checkSend(target, tag, data, true);
        return locked(() -> {
            Completion send = startSend(target, tag, data, false);
            return send != null ? send : Completion.done(engine);
        });
    }

    public Status receive(int source, int tag, Buffer into) {
        checkEnvelope(source, tag);
        into.check(context.rank(), true, false);
        return locked(() -> matcher.start(source, tag, into).awaitStatus());
    }

    public Request receiveAsync(int source, int tag, Buffer into) {
        checkEnvelope(source, tag);
        into.check(context.rank(), true, true);
        return locked(() -> matcher.start(source, tag, into));
    }

    public Status sendReceive(int target, int sendTag, Buffer data, int source, int receiveTag, Buffer into) {
        checkSend(target, sendTag, data, false);
        checkEnvelope(source, receiveTag);
        into.check(context.rank(), true, false);
        if (data.memory().asOverlappingSlice(into.memory()).isPresent()) {
            throw new IllegalArgumentException("rank " + context.rank() + ": the buffers of sendReceive overlap");
        }
        return locked(() -> {
            Receive receive = matcher.start(source, receiveTag, into);
            try {
                Send send = startSend(target, sendTag, data, true);
                if (send != null) {
                    awaitSendBeside(send, receive);
                }
            } catch (RuntimeException e) {
                matcher.cancel(receive, e);
                throw e;
            }
            return receive.awaitStatus();
        });
    }

    public Status probe(int source, int tag) {
        checkEnvelope(source, tag);
        Condition arrived = Condition.of(
                _ -> {
                    boolean found = matcher.peek(source, tag) != null;
                    if (!found && matcher.isHopeless(source)) {
                        throw matcher.unsent(source, tag);
                    }
                    return found;
                },
                _ -> matcher.describe(source, tag),
                _ -> matcher.watch(source));
        return locked(() -> {
            context.await(arrived, 0);
            return Objects.requireNonNull(matcher.peek(source, tag));
        });
    }

    public Optional<Status> tryProbe(int source, int tag) {
        checkEnvelope(source, tag);
        Supplier<Optional<Status>> look = () -> Optional.ofNullable(matcher.peek(source, tag));
        return locked(look).or(() -> {
            engine.pollOnce();
            return locked(look);
        });
    }

    /** Ends the calls that a closed communicator can no longer finish. It needs the lock. */
    public void close() {
        matcher.close();
        sender.close();
    }

    private <T> T locked(Supplier<T> action) {
        engine.lock();
        try {
            context.checkOpen();
            T result = action.get();
            engine.push();
            return result;
        } finally {
            engine.unlock();
        }
    }

    private @Nullable Send startSend(int target, int tag, Buffer data, boolean blocking) {
        Send send = sender.start(target, tag, data, blocking);
        if (target == context.rank()) {
            matcher.expectOwn();
        }
        return send;
    }

    /** Two ranks whose receives are both too small would each wait for ever for the other to take its message. */
    private void awaitSendBeside(Send send, Receive receive) {
        engine.await(
                Condition.of(_ -> send.isFinished() || receive.tooSmall, _ -> send.description(), _ -> send.whenLate()),
                0);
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
