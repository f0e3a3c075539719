package io.rma4j.transport.ucx;

import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A lock round short calls of UCX. It spins, because a virtual thread that blocked here would give up its carrier while
 * it held the rank's progress lock, and the virtual threads that wait for that lock could keep it from running again.
 */
final class CallLock {
    private static final VarHandle HELD = ConstantBootstraps.fieldVarHandle(
            MethodHandles.lookup(), "held", VarHandle.class, CallLock.class, int.class);

    /** The holder unlocks by storing zero, which unlike a call cannot overflow the stack. */
    volatile int held;

    @SuppressWarnings("ThreadPriorityCheck") // The holder may be waiting for this core.
    void lock() {
        while (!HELD.compareAndSet(this, 0, 1)) {
            if (Thread.currentThread().isVirtual()) {
                Thread.onSpinWait();
            } else {
                Thread.yield();
            }
        }
    }
}
