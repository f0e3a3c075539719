package io.rma4j.internal.window.wire;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.ShapeCodec;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The datatypes that one origin has described to one target. They fill slots in order, and a type sent to slot 1 empties
 * the others. The words of TYPE are the slot, the description's length, and the piece's position.
 */
public final class TypeCache {
    public static final int UNTYPED = 0;

    private static final int SLOTS = 63;

    /** The most bytes of descriptions that are kept. A larger one is kept alone. */
    private static final long BYTES = 16 << 20;

    private TypeCache() {}

    /** The origin's half. Only the operation at the head of the queue uses it. */
    public static final class Sent {
        private final Map<Shape, Integer> slots = new HashMap<>(0);
        private long bytes;
        private @Nullable Span description;

        public int slotOf(Shape type) {
            return slots.getOrDefault(type, UNTYPED);
        }

        /** Writes the next piece of a type's description, unless the transport is full. */
        public boolean writeNext(Peer peer, int handle, Shape type) {
            int length = type.encodedSize();
            if (description == null) {
                description = Span.of(MemorySegment.ofArray(ShapeCodec.encode(type)), 0, null);
                if (slots.size() == SLOTS || bytes + length > BYTES) {
                    slots.clear();
                    bytes = 0;
                }
            }
            long position = description.position();
            int piece = (int) Math.min(length - position, peer.maxPiece(description));
            int slot = slots.size() + 1;
            if (!peer.writePiece(MessageType.TYPE, handle, slot, length, position, 0, description, piece)) {
                return false;
            }
            if (position + piece == length) {
                slots.put(type, slot);
                bytes += length;
                description = null;
            }
            return true;
        }
    }

    /** The target's half. */
    public static final class Received {
        private final List<Shape> entries = new ArrayList<>(0);
        private long bytes;
        private byte[] description = {};
        private int assembled;

        public Shape find(int slot) {
            Message.require(slot <= entries.size(), "it names a datatype that it has not described");
            return entries.get(slot - 1);
        }

        public void onPiece(Message message) {
            if (assembled == 0) {
                begin(message.word(0), message.word(1));
            }
            int length = message.dataLength();
            Message.require(
                    message.word(2) == assembled && length > 0 && length <= description.length - assembled,
                    "a piece of a datatype is out of place");
            MemorySegment.copy(
                    message.frame(), message.dataAt(), MemorySegment.ofArray(description), assembled, length);
            assembled += length;
            if (assembled == description.length) {
                try {
                    entries.add(ShapeCodec.decode(description));
                } catch (IllegalArgumentException refused) {
                    throw Message.malformed(String.valueOf(refused.getMessage()));
                }
                description = new byte[0];
                assembled = 0;
            }
        }

        private void begin(long slot, long length) {
            if (slot == 1) {
                entries.clear();
                bytes = 0;
            }
            Message.require(
                    slot == entries.size() + 1L
                            && slot <= SLOTS
                            && length > 0
                            && length <= (slot == 1 ? ShapeCodec.MAX_BYTES : BYTES - bytes),
                    "a datatype is beyond the cache's limits");
            bytes += length;
            description = new byte[(int) length];
        }
    }
}
