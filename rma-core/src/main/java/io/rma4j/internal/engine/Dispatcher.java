package io.rma4j.internal.engine;

import io.rma4j.internal.memory.Copies;
import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Splits frames into records, checks their headers, and runs their handlers. */
final class Dispatcher implements Receiver {
    /** Whether a handler has refused a frame since the engine last cleared this. */
    boolean stalled;

    long framesReceived;
    long bytesReceived;

    private final Engine engine;
    private final Contexts contexts;
    private final Outbox outbox;
    private final FailureDetector detector;
    private final Message message = new Message();

    /** Whether records of a refused frame were handled, which the transport does not count as movement. */
    boolean advanced;

    /** The handler of the selected record, if dispatch stopped there because its data is still arriving. */
    private @Nullable Handler unfinished;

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
        try {
            Peer peer = outbox.peer(rank);
            peer.heard = true;
            boolean finished = dispatch(peer, frame, offset, length, length);
            peer.stalled = !finished;
            stalled |= !finished;
            if (finished) {
                framesReceived++;
                bytesReceived += length;
            }
            if (peer.listed && !engine.hasFailed()) {
                // Replies leave now, not after the transport has looked for more input.
                advanced |= peer.pump() && !finished;
            }
            return finished;
        } catch (RuntimeException e) {
            fail(rank, e);
        } catch (Error e) {
            engine.fault = e;
        }
        return true;
    }

    @Override
    public boolean onPartialFrame(int rank, MemorySegment frame, long offset, int received, int length, Rest rest) {
        if (engine.hasFailed()) {
            return false;
        }
        try {
            Peer peer = outbox.peer(rank);
            dispatch(peer, frame, offset, received, length);
            Handler handler = unfinished;
            unfinished = null;
            MemorySegment place = handler == null ? null : handler.placeOf(message);
            if (place == null) {
                return false;
            }
            int arrived = (int) (offset + received - message.dataAt());
            // Keeps an origin's writes in order for the threads that load from the place.
            VarHandle.releaseFence();
            Copies.bulk(frame, message.dataAt() + peer.placed, place, peer.placed, arrived - peer.placed);
            // A socket cannot read into the heap, but copying each part early still overlaps with the sender.
            peer.placed = arrived + (place.isNative() ? rest.read(place.asSlice(arrived)) : 0);
            return place.isNative();
        } catch (RuntimeException e) {
            fail(rank, e);
        } catch (Error e) {
            engine.fault = e;
        }
        return false;
    }

    /** Blames the sender only for a record that a check refused. Anything else is this rank's own fault. */
    private void fail(int rank, RuntimeException e) {
        engine.recordFailure(
                e instanceof Message.MalformedException
                        ? Failure.malformed(rank, engine.rank(), e.getMessage(), e)
                        : engine.faultOf(e));
    }

    @Override
    public void onLost(int peer, String reason) {
        advanced = true;
        detector.onLost(peer, reason);
    }

    /** Handles the records that lie in the first {@code received} bytes, and returns whether the frame is finished. */
    private boolean dispatch(Peer peer, MemorySegment frame, long offset, int received, int frameLength) {
        for (int at = peer.resumeAt; at < frameLength; ) {
            Message.require(frameLength - at >= Message.HEADER, "a record's header is cut short");
            if (received < frameLength && received - at < Message.HEADER + Message.MAX_WORD_BYTES) {
                return stopAt(peer, at);
            }
            long header = message.read(frame, offset + at, received - at);
            MessageType type = MessageType.of(Message.typeCode(header));
            int length = Message.length(header);
            if (type == null || length < type.wordBytes() || length > frameLength - at - Message.HEADER) {
                throw Message.malformed("a record has the header " + Long.toHexString(header));
            }
            // Credit and notices may still arrive for a context that every rank has closed.
            Context context = contexts.find(Message.handle(header));
            boolean whole = length <= received - at - Message.HEADER;
            if (context != null) {
                int source = context.group().rankOf(peer.rank());
                Message.require(source >= 0, "it is not a member of the group");
                message.select(type, source, offset + at + Message.HEADER, length, peer.placed);
                if (!whole) {
                    unfinished = context.handler(type);
                } else if (!context.handler(type).handle(message)) {
                    return stopAt(peer, at);
                }
            }
            if (!whole) {
                return stopAt(peer, at);
            }
            peer.placed = 0;
            at += Message.HEADER + Message.padded(length);
        }
        if (received < frameLength) {
            return stopAt(peer, frameLength);
        }
        peer.resumeAt = 0;
        return true;
    }

    private boolean stopAt(Peer peer, int at) {
        advanced |= at != peer.resumeAt;
        peer.resumeAt = at;
        return false;
    }
}
