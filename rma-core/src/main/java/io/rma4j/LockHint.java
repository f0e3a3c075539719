package io.rma4j;

/** A promise to {@link Window#lockAll(LockHint...)} that lets it do less. */
public enum LockHint {
    /**
     * No rank holds or asks for an exclusive lock on the window until this rank's {@code unlockAll}. No lock is then taken,
     * and nothing is sent. It is MPI's {@code MPI_MODE_NOCHECK}.
     */
    NO_CHECK
}
