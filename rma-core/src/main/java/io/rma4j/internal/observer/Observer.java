package io.rma4j.internal.observer;

import java.lang.foreign.MemorySegment;

/**
 * Hears of the calls that one rank makes on one communicator, window, mailbox or request. Only the simulator has
 * observers: it uses them to run one thread at a time, to inject delays and faults, and to find races and deadlocks.
 *
 * <p>Every public method that may wait, or that takes the progress lock, reports itself before it takes that lock:
 *
 * {@snippet :
 * try (ObservedCall call = context.observe(CallType.FLUSH, "flush", target)) {
 *     route.flush();
 *     call.succeeded();
 * }
 * }
 *
 * A collective within another call is a step of that call, and is not counted.
 */
public interface Observer {
    /** The peer of a call that names no single rank. On a window it stands for every target. */
    int EVERYONE = -1;

    /**
     * Begins a call, and may first delay the thread. The caller holds no lock.
     *
     * @param name the method's name, for reports
     * @param peer the target, source or root, or {@link #EVERYONE}
     */
    ObservedCall begin(CallType type, String name, int peer);

    /** Says, while the context is being made, that it is a window with elements of this size. */
    default void isWindowOf(int elementBytes) {}

    /** Says that the program can load and store this memory, which lies at an offset in a rank's part of the window. */
    default void reveals(int rank, long offset, MemorySegment memory) {}
}
