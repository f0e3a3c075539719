package io.rma4j.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Takes UCX's calls back into Java: a message has arrived, or an endpoint has failed. An exception that escapes from such
 * a call ends the JVM, so this class only notes the event, and {@link UcxTransport} acts on it once UCX has returned.
 */
final class UcxCallbacks {
    /** The argument that marks a call as the arrival of a message. The failure of an endpoint carries its peer. */
    static final long MESSAGE = -1;

    /** This many nested calls take several times the stack that lies between a call of UCX and {@link #onCall}. */
    private static final int RESERVE_CALLS = 20;

    private final byte[] failures;
    private volatile boolean anyFailure;

    /** The address and the length of each message that has arrived, in pairs. Credit bounds their number. */
    private long[] arrivals = new long[64];

    private int noted;
    private int taken;
    private @Nullable Error fault;

    UcxCallbacks(int ranks) {
        this.failures = new byte[ranks];
    }

    /**
     * Throws {@link StackOverflowError} now if the stack is nearly full. Were it thrown on the way into {@link #onCall},
     * nothing could catch it.
     */
    static void reserveStack() {
        var _ = descend(RESERVE_CALLS, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    }

    /** The arguments only make each frame large. Ten times as many small frames would take a microsecond to return. */
    @SuppressWarnings("UnusedVariable")
    private static int descend(
            int calls,
            long a,
            long b,
            long c,
            long d,
            long e,
            long f,
            long g,
            long h,
            long i,
            long j,
            long k,
            long l,
            long m,
            long n,
            long o,
            long p,
            long q,
            long r,
            long s,
            long t,
            long u,
            long v,
            long w,
            long x,
            long y,
            long z) {
        if (calls == 0) {
            return 0;
        }
        return 1 + descend(calls - 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    }

    /** Returns the address of a C function that serves as both of UCX's callbacks until the arena is closed. */
    @SuppressWarnings("restricted")
    long link(Arena arena) {
        FunctionDescriptor signature =
                FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
        try {
            MethodHandle target = MethodHandles.lookup().bind(this, "onCall", signature.toMethodType());
            long function =
                    Linker.nativeLinker().upcallStub(target, signature, arena).address();
            // The JVM links code at its first call, and customises a handle after 127. Both allocate and call deeply.
            NativeFunction rehearsal = new NativeFunction(function);
            for (int i = 0; i < 130; i++) {
                rehearsal.call(MESSAGE);
                noted = 0;
            }
            return function;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("onCall is missing", e);
        }
    }

    /** An endpoint's failure has a status as its third argument, and no further ones. */
    @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // UCX calls it.
    private long onCall(long argument, long header, long status, long data, long length) {
        if (argument != MESSAGE) {
            failures[(int) argument] = (byte) status;
            anyFailure = true;
            return UcxWorker.OK;
        }
        try {
            if (noted == arrivals.length) {
                arrivals = Arrays.copyOf(arrivals, 2 * noted);
            }
        } catch (OutOfMemoryError | StackOverflowError e) {
            fault = e;
            return UcxWorker.OK;
        }
        arrivals[noted++] = data;
        arrivals[noted++] = length;
        // This answer keeps the message until it is released.
        return UcxWorker.IN_PROGRESS;
    }

    /** Returns whether a message waits. It throws, once, the error that made it drop one. */
    boolean hasMessage() {
        Error dropped = fault;
        if (dropped != null) {
            fault = null;
            throw dropped;
        }
        return taken < noted;
    }

    int nextLength() {
        return (int) arrivals[taken + 1];
    }

    /** Returns the address of the oldest message, which the caller must release. */
    long takeMessage() {
        long data = arrivals[taken];
        taken += 2;
        if (taken == noted) {
            taken = 0;
            noted = 0;
        }
        return data;
    }

    /** Returns whether an endpoint has failed since the last call. */
    boolean takeAnyFailure() {
        if (!anyFailure) {
            return false;
        }
        anyFailure = false;
        return true;
    }

    /** Returns the status with which the endpoint to a peer has failed, or {@link UcxWorker#OK}. */
    int failureOf(int peer) {
        return failures[peer];
    }
}
