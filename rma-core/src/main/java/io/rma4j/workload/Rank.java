package io.rma4j.workload;

import java.util.ArrayList;
import java.util.List;

/**
 * What a {@link Skeleton} calls. Each call adds {@linkplain Operation operations} to this rank's stream; no data moves,
 * and no call waits for another rank.
 *
 * <p>Only the thread that runs the skeleton may call it, and only until the skeleton returns; otherwise it throws {@link
 * IllegalStateException}. A rank outside the workload, a request that was never made, or a negative tag, size or time is
 * an {@link IllegalArgumentException}, and adds nothing.
 */
public final class Rank {
    private final int rank;
    private final int size;
    private final OperationSink sink;
    private final Thread owner = Thread.currentThread();
    private long requests;
    private boolean ended;

    Rank(int rank, int size, OperationSink sink) {
        this.rank = rank;
        this.size = size;
        this.sink = sink;
    }

    /** Returns this rank's number, from 0. */
    public int rank() {
        return rank;
    }

    /** Returns the number of ranks in the workload. */
    public int size() {
        return size;
    }

    /** Adds a buffered send. */
    public void send(int target, int tag, long bytes) {
        checkEnvelope(target, tag);
        checkBytes(bytes);
        sink.accept(new Operation.Send(rank, target, tag, bytes));
    }

    /** Adds the start of a send, and returns its request number. */
    public long sendAsync(int target, int tag, long bytes) {
        checkEnvelope(target, tag);
        checkBytes(bytes);
        sink.accept(new Operation.SendAsync(rank, target, tag, bytes, requests));
        return requests++;
    }

    /** Adds a receive. */
    public void receive(int source, int tag) {
        checkEnvelope(source, tag);
        sink.accept(new Operation.Receive(source, rank, tag));
    }

    /** Adds the start of a receive, and returns its request number. */
    public long receiveAsync(int source, int tag) {
        checkEnvelope(source, tag);
        sink.accept(new Operation.ReceiveAsync(source, rank, tag, requests));
        return requests++;
    }

    /** Adds a send, and then a receive. */
    public void sendReceive(int target, int sendTag, long bytes, int source, int receiveTag) {
        checkEnvelope(source, receiveTag);
        send(target, sendTag, bytes);
        receive(source, receiveTag);
    }

    /** Adds a wait for a request. Waiting twice is harmless. */
    public void await(long request) {
        checkCaller();
        checkRequest(request);
        sink.accept(new Operation.Wait(request));
    }

    /** Adds one wait for all these requests, even if there are none. */
    public void awaitAll(long... requests) {
        checkCaller();
        List<Long> list = new ArrayList<>(requests.length);
        for (long request : requests) {
            checkRequest(request);
            list.add(request);
        }
        sink.accept(new Operation.WaitAll(list));
    }

    /** Adds a delay, even if it is 0. */
    public void delay(double seconds) {
        checkCaller();
        if (!Double.isFinite(seconds) || seconds < 0) {
            throw mistake("cannot delay for " + seconds + " seconds");
        }
        sink.accept(new Operation.Delay(seconds));
    }

    /** Adds a delay of {@code cycles / hertz} seconds, and counts the cycles in the {@link Totals}. */
    public void compute(long cycles, double hertz) {
        if (cycles < 0 || !Double.isFinite(hertz) || hertz <= 0) {
            throw mistake("cannot compute for " + cycles + " cycles at " + hertz + " Hz");
        }
        delay(cycles / hertz);
        sink.computed(cycles);
    }

    /** Adds the messages of a dissemination barrier, with tag 1234. */
    public void barrier() {
        checkCaller();
        sink.beginCollective(/* isBarrier= */ true);
        CollectiveMessages.barrier(this);
        sink.endCollective();
    }

    /**
     * Adds the messages of an all-reduce, with tag 1235: recursive doubling up to 2,048 bytes, and above that a
     * reduce-scatter and an all-gather.
     */
    public void allReduce(long bytes) {
        checkCaller();
        checkBytes(bytes);
        sink.beginCollective(/* isBarrier= */ false);
        CollectiveMessages.allReduce(this, bytes);
        sink.endCollective();
    }

    void end() {
        ended = true;
    }

    private void checkCaller() {
        if (!owner.equals(Thread.currentThread()) || ended) {
            throw new IllegalStateException(
                    "rank " + rank + ": only the thread that runs a skeleton may make its calls, until it returns");
        }
    }

    private void checkEnvelope(int peer, int tag) {
        checkCaller();
        if (peer < 0 || peer >= size) {
            throw mistake("there is no rank " + peer + " in a workload of " + size);
        }
        if (tag < 0) {
            throw mistake("tag " + tag + " is negative");
        }
    }

    private void checkBytes(long bytes) {
        if (bytes < 0) {
            throw mistake("a message cannot have " + bytes + " bytes");
        }
    }

    private void checkRequest(long request) {
        if (request < 0 || request >= requests) {
            throw mistake("cannot wait for request " + request + ", having made " + requests + " (numbered from 0)");
        }
    }

    private IllegalArgumentException mistake(String what) {
        return new IllegalArgumentException("rank " + rank + ": " + what);
    }
}
