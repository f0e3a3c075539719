package io.rma4j.transport.shm;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time sleep until a frame arrives. It runs without the transport's lock, so it touches shared
 * memory only under its own monitor, which {@link #close} takes before the memory is unmapped.
 */
final class InputWaiter {
    private static final long MILLISECOND = 1_000_000;

    /** A {@link Doorbell} takes 10 to 30 ms to load, which a job that seldom sleeps should not pay. Until then it naps. */
    static final int NAPS_BEFORE_DOORBELL = 250;

    /**
     * Senders use no fence between publishing a frame and looking whether we sleep, as it would slow every frame. So a
     * frame whose sender saw us awake may show only this much later. Were it later still, the wait's limit would find it.
     */
    private static final long SETTLE_NANOS = 2_000;

    private final ReceiveBlock block;
    private final ShmPeer[] peers;

    private volatile @Nullable Doorbell doorbell;
    private volatile @Nullable Thread napping;
    private volatile boolean woken;
    private boolean mayHaveDoorbell;
    private int naps;
    private boolean closed;

    /** {@code reachable} says whether the peers can open this process's descriptors. */
    InputWaiter(ReceiveBlock block, ShmPeer[] peers, boolean reachable) {
        this.block = block;
        this.peers = peers;
        this.mayHaveDoorbell = reachable;
    }

    /** See {@link Transport#await}. */
    boolean await(long nanos) {
        if (nanos < MILLISECOND) {
            return false;
        }
        // With the flag set, neither way of sleeping would sleep.
        boolean interrupted = Thread.interrupted();
        try {
            return sleep(nanos / MILLISECOND);
        } catch (IOException _) {
            return false;
        } finally {
            woken = false;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean sleep(long millis) throws IOException {
        Doorbell bell;
        synchronized (this) {
            if (closed) {
                return false;
            }
            bell = isHoldingOutput() ? null : doorbell();
            if (bell != null) {
                block.setAsleep(true);
                for (long since = System.nanoTime(); System.nanoTime() - since < SETTLE_NANOS; ) {
                    Thread.onSpinWait();
                }
            }
        }
        try {
            napping = bell == null ? Thread.currentThread() : null;
            if (woken || hasInput()) {
                return true;
            } else if (bell == null) {
                // The more ranks nap on one host, the longer they do.
                LockSupport.parkNanos(Math.min(millis, Math.clamp(peers.length / 8, 1, 4)) * MILLISECOND);
            } else {
                bell.await(millis);
            }
            return true;
        } finally {
            napping = null;
            markAwake();
        }
    }

    private @Nullable Doorbell doorbell() {
        if (mayHaveDoorbell && ++naps > NAPS_BEFORE_DOORBELL) {
            mayHaveDoorbell = false;
            try {
                doorbell = Doorbell.open(block);
            } catch (IOException _) {
                // The process has too many descriptors, and naps will do.
            }
        }
        return doorbell;
    }

    /** Nobody rings when a full ring gets room again. */
    private boolean isHoldingOutput() {
        boolean holding = false;
        for (ShmPeer peer : peers) {
            holding |= peer.isFull();
        }
        return holding;
    }

    private synchronized boolean hasInput() {
        boolean any = closed;
        for (int i = 0; i < peers.length && !any; i++) {
            any = peers[i].hasInput();
        }
        return any;
    }

    private synchronized void markAwake() {
        if (!closed && block.isAsleep()) {
            block.setAsleep(false);
        }
    }

    void wakeUp() {
        woken = true;
        LockSupport.unpark(napping);
        Doorbell bell = doorbell;
        if (bell != null) {
            bell.wakeUp();
        }
    }

    synchronized void close() {
        markAwake();
        closed = true;
        LockSupport.unpark(napping);
        Doorbell bell = doorbell;
        if (bell != null) {
            bell.close();
        }
    }
}
