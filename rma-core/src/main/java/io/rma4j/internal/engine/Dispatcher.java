package io.rma4j.internal.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;

/** Splits frames into records, checks their headers, and runs their handlers. */
final class Dispatcher implements Receiver {
    private final Engine engine;
    private final Contexts contexts;
    private final Outbox outbox;
    private final FailureDetector detector;
    private final Message message = new Message();

    /** Whether records of a refused frame were handled, which the transport does not count as movement. */
    private boolean advanced;

    Dispatcher(Engine engine, Contexts contexts, Outbox outbox, FailureDetector detector) {
        this.engine = engine;
        this.contexts = contexts;
        this.outbox = outbox;
        this.detector = detector;
    }

    @Override
    public boolean onFrame(int rank, MemorySegment frame, long offset, int length) {
        if (engine.hasFailed()) {
            return true;
        }
        Peer peer = outbox.peer(rank);
        peer.heard = true;
        try {
            boolean finished = dispatch(peer, frame, offset, length);
            peer.stalled = !finished;
            if (peer.listed && !engine.hasFailed()) {
                // Replies leave now, not after the transport has looked for more input.
                advanced |= peer.pump() && !finished;
            }
            return finished;
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException e) {
            engine.recordFailure(Failure.malformed(rank, engine.rank(), e.getMessage(), e));
        } catch (RuntimeException | Error e) {
            engine.recordFault(e);
        }
        return true;
    }

    @Override
    public void onLost(int peer, String reason) {
        advanced = true;
        detector.onLost(peer, reason);
    }

    boolean takeAdvanced() {
        boolean result = advanced;
        advanced = false;
        return result;
    }

    private boolean dispatch(Peer peer, MemorySegment frame, long offset, int frameLength) {
        message.enter(frame);
        for (int at = peer.resumeAt; at < frameLength; ) {
            Message.require(frameLength - at >= Message.HEADER, "a record's header is cut short");
            long header = frame.get(JAVA_LONG_UNALIGNED, offset + at);
            MessageType type = MessageType.of(Message.typeCode(header));
            int length = Message.length(header);
            if (type == null || length < type.wordBytes() || length > frameLength - at - Message.HEADER) {
                throw new IllegalArgumentException("a record has the header " + Long.toHexString(header));
            }
            // Credit and notices may still arrive for a context that every rank has closed.
            Context context = contexts.find(Message.handle(header));
            if (context != null) {
                int source = context.group().rankOf(peer.rank());
                Message.require(source >= 0, "it is not a member of the group");
                message.select(source, offset + at + Message.HEADER, type.wordBytes(), length);
                if (!context.handler(type).handle(message)) {
                    advanced |= at != peer.resumeAt;
                    peer.resumeAt = at;
                    return false;
                }
            }
            at += Message.HEADER + Message.padded(length);
        }
        peer.resumeAt = 0;
        return true;
    }
}
