package io.rma4j.internal.bootstrap;

import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The key-value store and the barrier of one job, as {@link PmiServer} keeps them. Any thread may call it. */
final class JobStore {
    /** The most characters that the store holds, in keys and values. */
    private static final long CAPACITY = 256 << 20;

    private final int size;
    private final Map<String, String> values = new HashMap<>();
    private final Map<Integer, PmiConnection> waiting = new HashMap<>();
    private final BitSet left = new BitSet();
    private long stored;

    /** The result fields that every barrier gets once a rank has left or is late. The first cause is kept. */
    private @Nullable String failure;

    JobStore(int size) {
        this.size = size;
    }

    /** Stores a value, and returns the result fields of the reply. */
    synchronized String put(String key, String value) {
        if (stored + key.length() + value.length() > CAPACITY) {
            return refusal("the start-up store is full, at " + (CAPACITY >> 20) + " MiB");
        }
        if (values.putIfAbsent(key, value) != null) {
            return refusal("the key " + key + " is taken");
        }
        stored += key.length() + value.length();
        return "rc=0";
    }

    /** Returns the result fields of the reply, with the value among them. */
    synchronized String get(String key) {
        String value = values.get(key);
        return value == null ? refusal("nothing was put under the key " + key) : "rc=0 value=" + value;
    }

    /** Answers on {@code connection} later, so that the rank's thread can go on reading, and notice its death. */
    synchronized void enterBarrier(int rank, PmiConnection connection) {
        waiting.put(rank, connection);
        if (failure != null) {
            answerAll(failure);
        } else if (waiting.size() == size) {
            answerAll("rc=0");
        }
    }

    /** Fails the barrier, if {@code rank} still waits in it. */
    synchronized void expire(int rank, Duration waited) {
        if (waiting.containsKey(rank)) {
            int late = size - waiting.size();
            String names = IntStream.range(0, size)
                    .filter(other -> !waiting.containsKey(other))
                    .limit(16)
                    .mapToObj(Integer::toString)
                    .collect(Collectors.joining(", ", late > 1 ? "ranks " : "rank ", late > 16 ? " and others" : ""));
            fail(refusal(names + " did not join within " + TimedCall.describe(waited) + " (rma.join.timeout)"));
        }
    }

    /** Records that {@code rank} will enter no more barriers. Returns whether every rank has now left. */
    synchronized boolean leave(int rank, String how) {
        waiting.remove(rank);
        left.set(rank);
        fail(refusal("rank " + rank + " " + how + " before the job had started") + " failed=" + rank);
        return left.cardinality() == size;
    }

    static String refusal(String reason) {
        return "rc=1 msg=" + PmiMessage.escape(reason);
    }

    private void fail(String answer) {
        if (failure == null) {
            failure = answer;
        }
        answerAll(failure);
    }

    private void answerAll(String answer) {
        for (PmiConnection connection : waiting.values()) {
            try {
                connection.writeLine("cmd=barrier_out " + answer);
            } catch (IOException _) {
                // That rank's own thread will find it gone.
            }
        }
        waiting.clear();
    }
}
