package io.rma4j.internal.engine;

import io.rma4j.RankFailedException.Kind;
import io.rma4j.internal.topology.Hosts;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds failed ranks, and spreads the news. Each rank monitors its neighbours in a tree, so some rank notices every
 * death. Heartbeats also cover each peer in use, since a link can fail between two ranks that both live.
 */
final class FailureDetector implements Handler {
    /** How long a lost peer goes unblamed. It may have left over another's failure, of which news is on its way. */
    private static final long GRACE_NANOS = 200_000_000;

    /** The most that one tick counts as silence. A longer gap means that this rank was paused itself. */
    private static final long LONGEST_TICK_NANOS = 250_000_000;

    private static final long LONGEST_BEAT_NANOS = 1_000_000_000;

    private static final int STALLED_TICKS = 10;

    // Resolved now, since a full heap may not allow that when they are needed.
    private static final Class<?> FULL_HEAP = OutOfMemoryError.class;

    // The third word of FAILED: whether its data gives the reason, or else what kept the sender from writing one.
    private static final int WITH_TEXT = 0;
    private static final int NO_HEAP = 1;
    private static final int NO_STACK = 2;

    private final Engine engine;
    private final Context context;
    private final Outbox outbox;
    private final int[] neighbours;
    private final Duration timeout;
    private long lastTick;
    private long sinceBeat;
    private @Nullable Failure suspicion;
    private long suspectedAt;
    private boolean leaving;
    private boolean watchingHost;

    FailureDetector(Context context, Outbox outbox, Duration timeout) {
        this.engine = context.engine();
        this.context = context;
        this.outbox = outbox;
        this.neighbours = context.group().neighbours();
        this.timeout = timeout;
        this.lastTick = engine.platform().nanoTime();
        context.on(this, MessageType.HEARTBEAT, MessageType.FAILED);
        for (int neighbour : neighbours) {
            monitor(neighbour);
        }
    }

    /** Stops suspecting all but the neighbours, since the others may hear first that all have closed, and exit. */
    void leave() {
        leaving = true;
    }

    void onLost(int peer, String reason) {
        if (suspicion != null || !engine.isRunning() || !matters(peer)) {
            return;
        }
        suspicion = new Failure(peer, Kind.LOST, "rank " + peer + " is lost: " + reason, null);
        suspectedAt = engine.platform().nanoTime();
        if (!engine.platform().keepsWatch()) {
            engine.recordFailure(suspicion);
        }
    }

    void tick() {
        if (!engine.isRunning()) {
            return;
        }
        long now = engine.platform().nanoTime();
        long passed = Math.min(now - lastTick, LONGEST_TICK_NANOS);
        lastTick = now;
        if (suspicion != null && now - suspectedAt >= GRACE_NANOS) {
            engine.recordFailure(suspicion);
            return;
        }
        long beatNanos = Math.min(LONGEST_BEAT_NANOS, timeout.toNanos() / 16);
        sinceBeat += passed;
        boolean beat = sinceBeat >= beatNanos;
        sinceBeat = beat ? 0 : sinceBeat;
        List<Peer> peers = outbox.known;
        for (int i = 0; i < peers.size(); i++) {
            Peer peer = peers.get(i);
            if (peer.rank() == engine.rank()) {
                continue;
            }
            if (beat) {
                // If there is no room, the peer has frames of ours to hear anyway.
                var _ = peer.write(MessageType.HEARTBEAT, context.handle(), 0, 0, 0, 0);
            }
            peer.stalledTicks = peer.stalled ? peer.stalledTicks + 1 : 0;
            if (peer.stalledTicks == STALLED_TICKS) {
                watchHost();
            }
            peer.silentNanos = peer.heard ? 0 : peer.silentNanos + passed;
            peer.heard = false;
            // A pause may begin just before a beat is due, so the silence may be one beat longer than the pause.
            if (peer.silentNanos > timeout.toNanos() + beatNanos && matters(peer.rank())) {
                engine.recordFailure(new Failure(
                        peer.rank(),
                        Kind.SILENT,
                        "rank " + peer.rank() + " has been silent towards rank " + engine.rank() + " for "
                                + timeout.toMillis() / 1000.0 + " s (rma.peer.timeout)",
                        null));
            }
        }
    }

    /**
     * Tells every peer in use, so that none of them blames this rank when it leaves. The first two words of FAILED are
     * the rank to blame and the kind of failure.
     */
    @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
    void announce(Failure failure) {
        for (Peer peer : outbox.known) {
            if (peer.rank() != engine.rank()) {
                peer.replyText(
                        MessageType.FAILED,
                        context.handle(),
                        failure.rank(),
                        failure.kind().ordinal(),
                        0,
                        0,
                        failure.reason());
            }
        }
    }

    /** Announces a failure without its reason, and without allocating, after {@code obstacle} has stopped that. */
    @SuppressWarnings("EnumOrdinal")
    void announceBriefly(@Nullable Failure failure, Error obstacle) {
        int culprit = failure == null ? engine.rank() : failure.rank();
        Kind kind = failure == null ? Kind.THREW : failure.kind();
        int lack = FULL_HEAP.isInstance(obstacle) ? NO_HEAP : NO_STACK;
        for (int i = 0; i < outbox.known.size(); i++) {
            Peer peer = outbox.known.get(i);
            if (peer.rank() != engine.rank()) {
                var _ = peer.write(MessageType.FAILED, context.handle(), culprit, kind.ordinal(), lack, 0);
            }
        }
    }

    /** Monitors every rank of this host. A frame that stays refused may need a stripe lock whose holder has died, and
     * the FAILED record that says so cannot pass that frame. */
    private void watchHost() {
        Hosts hosts = engine.hosts();
        for (int other = 0; !watchingHost && other < hosts.ranks(); other++) {
            if (other != engine.rank() && hosts.of(other) == hosts.of(engine.rank())) {
                monitor(other);
            }
        }
        watchingHost = true;
    }

    private void monitor(int rank) {
        engine.links().to(rank).monitor(outbox.peer(rank).rank());
    }

    @Override
    public boolean handle(Message message) {
        if (message.type() == MessageType.HEARTBEAT) {
            return true;
        }
        long rank = message.word(0);
        Message.require(rank >= 0 && rank < context.size(), "it blames a rank that does not exist");
        Kind[] kinds = Kind.values();
        Message.require(message.word(1) >= 0 && message.word(1) < kinds.length, "it names no kind of failure");
        String reason = message.text();
        if (message.word(2) != WITH_TEXT) {
            Class<?> error = message.word(2) == NO_HEAP ? FULL_HEAP : StackOverflowError.class;
            reason = "rank " + rank + " failed; a " + error.getName() + " kept rank " + message.source()
                    + " from saying more";
        }
        engine.recordFailure(new Failure((int) rank, kinds[(int) message.word(1)], reason, null));
        return true;
    }

    private boolean matters(int peer) {
        return !leaving || Arrays.binarySearch(neighbours, peer) >= 0;
    }
}
