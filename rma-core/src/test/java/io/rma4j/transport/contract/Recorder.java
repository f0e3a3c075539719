package io.rma4j.transport.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** Keeps what one rank has received. */
public final class Recorder implements Receiver {
    private final Map<Integer, List<byte[]>> frames = new HashMap<>();
    private final List<Loss> losses = new ArrayList<>();
    private BiPredicate<Integer, byte[]> accepts = (_, _) -> true;

    /** A lost peer, and how many of its frames had been taken by then. */
    public record Loss(int peer, String reason, int framesBefore) {}

    /** Sets what decides whether a peer's frame is taken. */
    public void accept(BiPredicate<Integer, byte[]> rule) {
        accepts = rule;
    }

    public List<byte[]> from(int peer) {
        return frames.computeIfAbsent(peer, _ -> new ArrayList<>());
    }

    public List<Loss> losses() {
        return losses;
    }

    @Override
    public boolean onFrame(int peer, MemorySegment buffer, long offset, int length) {
        byte[] frame = buffer.asSlice(offset, length).toArray(JAVA_BYTE);
        return accepts.test(peer, frame) && from(peer).add(frame);
    }

    @Override
    public void onLost(int peer, String reason) {
        losses.add(new Loss(peer, reason, from(peer).size()));
    }
}
