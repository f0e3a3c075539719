package io.rma4j.bench.examples;

import io.rma4j.Communicator;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * What a program needs in place of a mailbox: a bucket of longs for each rank, and an exchange of all buckets through
 * {@code allToAll}. Its buffers are reused, so that it allocates nothing once they have grown.
 */
public final class Buckets {
    private final Communicator world;
    private final long[][] buckets;
    private final int[] lengths;
    private long[] outgoing = {};
    private long[] incoming = {};

    public Buckets(Communicator world) {
        this.world = world;
        this.buckets = new long[world.size()][64];
        this.lengths = new int[world.size()];
    }

    public void add(int target, long value) {
        int at = claim(target, 1);
        buckets[target][at] = value;
    }

    public void add(int target, long first, long second) {
        int at = claim(target, 2);
        buckets[target][at] = first;
        buckets[target][at + 1] = second;
    }

    private int claim(int target, int count) {
        int at = lengths[target];
        if (at + count > buckets[target].length) {
            buckets[target] = Arrays.copyOf(buckets[target], 2 * (at + count));
        }
        lengths[target] = at + count;
        return at;
    }

    /** Sends every bucket to its rank and empties it. It returns how many longs came, which {@link #received} holds. */
    public int exchange() {
        int ranks = lengths.length;
        long[] sendBytes = new long[ranks];
        long[] receiveBytes = new long[ranks];
        int sent = 0;
        for (int rank = 0; rank < ranks; rank++) {
            sendBytes[rank] = (long) lengths[rank] * Long.BYTES;
            sent += lengths[rank];
        }
        world.allToAll(MemorySegment.ofArray(sendBytes), MemorySegment.ofArray(receiveBytes));
        int count = 0;
        for (long bytes : receiveBytes) {
            count += (int) (bytes / Long.BYTES);
        }
        outgoing = sent > outgoing.length ? new long[sent + sent / 4] : outgoing;
        incoming = count > incoming.length ? new long[count + count / 4] : incoming;
        for (int rank = 0, at = 0; rank < ranks; at += lengths[rank], lengths[rank++] = 0) {
            System.arraycopy(buckets[rank], 0, outgoing, at, lengths[rank]);
        }
        world.allToAll(MemorySegment.ofArray(outgoing), sendBytes, MemorySegment.ofArray(incoming), receiveBytes);
        return count;
    }

    public long[] received() {
        return incoming;
    }
}
