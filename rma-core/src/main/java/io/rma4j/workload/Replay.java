package io.rma4j.workload;

import io.rma4j.Communicator;
import io.rma4j.RmaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleConsumer;

/**
 * Turns a workload's operations into real messages, on any communicator of its size.
 *
 * <p>Messages have their true sizes and meaningless contents. A {@link Operation.Send} does not wait for its receive,
 * however large it is, unless 65,536 sends of its rank are unfinished. Requests are forgotten once done, so memory does
 * not grow with a skeleton that never waits for them. The skeleton runs on the caller's thread, and the replay sends
 * nothing of its own.
 *
 * <p>A replay is immutable: ranks in one JVM may share it, and it may be run any number of times.
 */
public final class Replay {
    // Parking overshoots by tens of microseconds, so the end of a delay is spun.
    private static final long SPIN_NANOS = 200_000;

    private final Workload workload;
    private final long[] largestReceived;
    private final MemorySegment payload;

    private Replay(Workload workload, long[] largestReceived) {
        this.workload = workload;
        this.largestReceived = largestReceived;
        payload = buffer(Arrays.stream(largestReceived).max().orElseThrow());
    }

    /**
     * Prepares a replay. As receives do not know their sizes, this runs every rank's skeleton to its end on this thread,
     * to find the largest message that each rank gets.
     *
     * @throws IllegalArgumentException if a rank does not make as many receives as it is sent messages
     * @throws RmaException if there is no memory for the largest message
     */
    public static Replay of(Workload workload) {
        long[] largest = new long[workload.size()];
        long[] messages = new long[workload.size()];
        long[] receives = new long[workload.size()];
        OperationSink survey = operation -> {
            switch (operation) {
                case Operation.Send send -> note(largest, messages, send.target(), send.bytes());
                case Operation.SendAsync send -> note(largest, messages, send.target(), send.bytes());
                case Operation.Receive receive -> receives[receive.target()]++;
                case Operation.ReceiveAsync receive -> receives[receive.target()]++;
                default -> {}
            }
        };
        for (int rank = 0; rank < workload.size(); rank++) {
            workload.run(rank, survey);
        }
        int unbalanced = Arrays.mismatch(messages, receives);
        if (unbalanced >= 0) {
            throw new IllegalArgumentException("cannot replay " + workload.name() + ": rank " + unbalanced + " is sent "
                    + messages[unbalanced] + " messages, but receives " + receives[unbalanced]);
        }
        return new Replay(workload, largest);
    }

    /** Replays as {@link #run(Communicator, DoubleConsumer)} does, and waits out each delay in real time. */
    public void run(Communicator world) {
        run(world, Replay::waitOut);
    }

    /**
     * Replays this rank's operations, and returns when all its sends and receives are done. Every rank must call it. No
     * other message with one of the workload's tags may be under way on {@code world}; a split gives it tags of its own.
     *
     * @param delays spends each delay, given in seconds, on this thread: it may wait, scale, skip, or charge a simulator
     * @throws IllegalArgumentException if the communicator's size is not the workload's
     * @throws RmaException if communication fails, or there is no memory for this rank's largest message
     */
    public void run(Communicator world, DoubleConsumer delays) {
        if (world.size() != workload.size()) {
            throw new IllegalArgumentException(
                    "rank " + world.rank() + ": cannot replay " + workload + " in a job of " + world.size());
        }
        OperationExecutor executor =
                new OperationExecutor(world, payload, buffer(largestReceived[world.rank()]), delays);
        workload.run(world.rank(), executor);
        executor.accept(new Operation.End());
    }

    private static void note(long[] largest, long[] messages, int target, long bytes) {
        largest[target] = Math.max(largest[target], bytes);
        messages[target]++;
    }

    // Left to the collector, because after a failure the communicator may still hold unfinished requests on it.
    private MemorySegment buffer(long bytes) {
        try {
            return Arena.ofAuto().allocate(bytes);
        } catch (OutOfMemoryError e) {
            throw new RmaException(
                    "cannot replay " + workload.name() + ": no memory for a message of " + bytes
                            + " bytes; raise -XX:MaxDirectMemorySize",
                    e);
        }
    }

    private static void waitOut(double seconds) {
        long start = System.nanoTime();
        long nanos = Math.round(seconds * 1e9);
        for (long left = nanos; left > 0; left = nanos - (System.nanoTime() - start)) {
            if (left > SPIN_NANOS) {
                // A set flag would turn parking into spinning.
                boolean interrupted = Thread.interrupted();
                LockSupport.parkNanos(left - SPIN_NANOS);
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            } else {
                Thread.onSpinWait();
            }
        }
    }
}
