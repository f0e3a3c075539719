package io.rma4j.transport.shm;

/** Tells whether a peer's process still exists, which a ring cannot. A paused process does. */
interface LivenessCheck {
    boolean isAlive();
}
