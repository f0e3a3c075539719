package io.rma4j.internal.sim.schedule;

/** Unwinds a rank that was killed, or whose run was stopped. It is an error, so that a body does not handle it. */
public final class HaltError extends Error {
    private static final long serialVersionUID = 1;

    public HaltError(String reason) {
        super(reason);
    }
}
