package io.rma4j.transport.netty;

import org.jspecify.annotations.Nullable;

/**
 * Decides which system call a poll makes. While all traffic is with one peer, reading its socket directly saves the
 * selector's call; while there is none, most polls make no call, so as not to slow a rank's other transport.
 */
final class PollPolicy {
    private static final int STEADY_STREAK = 8;
    private static final long STEADY_INTERVAL_NANOS = 40_000;
    private static final long LONGEST_INTERVAL_NANOS = 1_000_000;

    /** While one peer has all the traffic, the selector is skipped for up to one part in this many of that time. */
    private static final int STEADY_SHARE = 64;

    private static final long QUIET_AFTER_NANOS = 500_000;
    private static final long QUIET_INTERVAL_NANOS = 4_000;

    private final boolean hasOnePeer;

    private @Nullable TcpPeer last;
    private int streak;
    private boolean usedSincePoll;

    private long usedAt = System.nanoTime();
    private long selectedAt = usedAt;
    private long steadySince = usedAt;

    private boolean reads;

    /** @param hasOnePeer whether the transport carries the frames of only one peer */
    PollPolicy(boolean hasOnePeer) {
        this.hasOnePeer = hasOnePeer;
    }

    /** Notes that a frame went to or came from {@code remote}. */
    void used(TcpPeer remote) {
        usedSincePoll = true;
        if (!remote.equals(last)) {
            last = remote;
            streak = 0;
        } else if (streak < STEADY_STREAK) {
            streak++;
            steadySince = usedAt;
        }
    }

    /** Starts a poll, and returns whether it should consult the selector. */
    boolean shouldSelect(long now) {
        if (usedSincePoll) {
            usedSincePoll = false;
            usedAt = now;
        }
        boolean quiet = now - usedAt > QUIET_AFTER_NANOS;
        long interval = quiet ? QUIET_INTERVAL_NANOS : streak == STEADY_STREAK ? steadyInterval(now) : 0;
        boolean due = now - selectedAt >= interval;
        selectedAt = due ? now : selectedAt;
        // The selector could tell nothing about the only connection that reading it does not.
        boolean selects = due && !(hasOnePeer && last != null && last.isConnected());
        reads = due || !quiet;
        return selects;
    }

    private long steadyInterval(long now) {
        return Math.clamp((now - steadySince) / STEADY_SHARE, STEADY_INTERVAL_NANOS, LONGEST_INTERVAL_NANOS);
    }

    /** Returns the peer, if any, to read in a poll that does not select. */
    @Nullable
    TcpPeer lastUsed() {
        return reads ? last : null;
    }
}
