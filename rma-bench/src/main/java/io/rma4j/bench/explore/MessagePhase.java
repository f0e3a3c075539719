package io.rma4j.bench.explore;

import io.rma4j.Communicator;
import io.rma4j.Request;
import io.rma4j.Status;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Messages between random pairs. Either all ranks follow one order of the messages, so that blocking sends cannot
 * deadlock, or they start all sends and then receive in another order.
 */
final class MessagePhase implements Phase {
    private static final int UNUSED_TAG = 1;

    private enum Receiving {
        BLOCKING,
        ASYNC,
        PROBED,
        ANY_SOURCE,
        ANY_TAG
    }

    private static final class Transmission {
        int source;
        int target;
        int tag;
        boolean blocks;
        Receiving receiving = Receiving.BLOCKING;
        long[] data = {};

        @Override
        public String toString() {
            return data.length + " longs from " + source + " to " + target + " tag " + tag + " " + receiving;
        }
    }

    private final List<Transmission> messages = new ArrayList<>();
    private final boolean inOrder;
    private final int[] otherOrder;

    /** Takes a tag from which on no other phase has any. */
    MessagePhase(int ranks, int firstTag, RandomChoices choices) {
        inOrder = choices.oneIn(2);
        for (int i = choices.between(1, 10); i > 0; i--) {
            Transmission message = new Transmission();
            message.source = choices.below(ranks);
            message.target = choices.below(ranks);
            message.blocks = inOrder && message.source != message.target && choices.oneIn(2);
            message.receiving = choices.among(Receiving.class);
            if (!inOrder && message.receiving == Receiving.ANY_TAG) {
                message.receiving = Receiving.BLOCKING;
            }
            // Messages may share a tag only if their order alone decides which is received.
            boolean sharesTag = inOrder && message.receiving != Receiving.ANY_SOURCE && choices.oneIn(2);
            message.tag = sharesTag ? 0 : firstTag + i;
            message.data = choices.longs(choices.oneIn(10) ? 0 : choices.length());
            messages.add(message);
        }
        otherOrder = choices.permutation(messages.size());
    }

    @Override
    public void run(RankState rank) {
        Request unmatched = rank.world.receiveAsync(rank.rank, UNUSED_TAG, MemorySegment.NULL);
        for (Transmission message : messages) {
            send(rank, message);
            if (inOrder) {
                receive(rank, message);
            }
        }
        for (int i = 0; !inOrder && i < otherOrder.length; i++) {
            receive(rank, messages.get(otherOrder[i]));
        }
        if (!unmatched.cancel()) {
            // This throws if the job has failed meanwhile.
            unmatched.await();
            throw new AssertionError("a receive that matches nothing cannot be cancelled");
        }
        rank.finishRequests(/* covered= */ false);
    }

    private static void send(RankState rank, Transmission message) {
        if (message.source != rank.rank) {
            return;
        }
        long[] data = message.data.clone();
        if (message.blocks) {
            rank.world.send(message.target, message.tag, MemorySegment.ofArray(data));
            Arrays.fill(data, -1);
        } else {
            Request request = rank.world.sendAsync(message.target, message.tag, MemorySegment.ofArray(data));
            rank.whenDone(request, () -> Arrays.fill(data, -1));
        }
    }

    private static void receive(RankState rank, Transmission message) {
        if (message.target != rank.rank) {
            return;
        }
        int source = message.receiving == Receiving.ANY_SOURCE ? Communicator.ANY_SOURCE : message.source;
        int tag = message.receiving == Receiving.ANY_TAG ? Communicator.ANY_TAG : message.tag;
        long[] data = new long[message.data.length];
        if (message.receiving == Receiving.ASYNC) {
            Request request = rank.world.receiveAsync(source, tag, MemorySegment.ofArray(data));
            rank.whenDone(request, () -> check(message, request.status(), data));
            return;
        }
        if (message.receiving == Receiving.PROBED) {
            check(message, rank.world.probe(source, tag), message.data);
        }
        check(message, rank.world.receive(source, tag, MemorySegment.ofArray(data)), data);
    }

    private static void check(Transmission message, Status status, long[] data) {
        long[] envelope = {message.source, message.tag, (long) Long.BYTES * message.data.length};
        Model.expect(message, envelope, status.source(), status.tag(), status.size());
        Model.expect(message, message.data, data);
    }

    @Override
    public String toString() {
        return "messages" + (inOrder ? " in one order " : " received out of order ") + messages;
    }
}
