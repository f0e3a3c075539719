package io.rma4j.internal.deadlock;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Peer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Ends the calls of ranks that wait for one another in a cycle, as when one calls a fence and another a barrier.
 *
 * <p>A blocked rank tells the rank that it waits for. If that one is blocked too, it sends a token back, and each rank
 * that is still blocked on the token's sender passes it on to those that wait for itself. A token travels behind all that
 * its sender has sent, so no data is still on its way that could release the receiver. One that comes home has therefore
 * found a cycle. It then goes round again to ask whether any rank has another thread or open collective, and a third
 * time to end the calls that are the least {@linkplain BlockingCall#reluctance reluctant}.
 *
 * <p>It needs the progress lock. In the simulator it does nothing, since the scheduler there reports deadlocks.
 */
public final class WaitCycles implements Handler {
    /** A wait is late about once a second. This many times give a thread that cannot be seen the time to make its call. */
    public static final int LATE_BEFORE_BLOCKED = 2;

    private static final int FINDING = 0;
    private static final int ASKING = 1;
    private static final int ENDING = 2;

    // A token's first word is its lap (2 bits), its origin (24), and the serial numbers of the origin's and receiver's
    // waits. The other three are its hops in this lap, the origin's reluctance, and the least reluctance on its way.
    private static final int SERIAL_BITS = 19;
    private static final int SERIAL_MASK = (1 << SERIAL_BITS) - 1;
    private static final int ORIGIN_SHIFT = 2 * SERIAL_BITS;

    /** A token describes no more waits than fit this many characters, and few in a call that it has named. */
    private static final int MAX_TEXT = 600;

    private final Context job;
    private final @Nullable ProgramThreads threads;

    /** The serial number of the latest wait of each rank that has waited for this one. */
    private final Map<Integer, Integer> waiters = new HashMap<>();

    /** The collectives that go on without a further call from this rank. */
    private final Set<BlockingCall> unaided = new HashSet<>(0);

    private @Nullable BlockingCall call;
    private @Nullable Thread caller;

    /** The answer for the latest declaration, once a token has asked. Asking stops every thread, so it is done once. */
    private @Nullable Boolean hasOtherThreads;

    private int awaited;
    private int serial;

    /** Makes a rank's detector, on the thread that joins the job. */
    public WaitCycles(Engine engine) {
        this.job = engine.job();
        this.threads = engine.platform().keepsWatch() ? new ProgramThreads() : null;
        job.on(MessageType.WAITING, this);
        job.on(MessageType.WAIT_TOKEN, this);
    }

    public static WaitCycles of(Engine engine) {
        return (WaitCycles) engine.job().handler(MessageType.WAITING);
    }

    /**
     * Says that the calling thread has long been blocked. It should say so again every second or so. A repeat keeps the
     * wait's serial number, or it would void a token that is under way, and ranks in step could do that for ever.
     *
     * @param timesLate how often the call has been late since it last sent anything that another rank waits for
     */
    @SuppressWarnings("ReferenceEquality") // It must be the very same wait.
    public void declare(BlockingCall blocked, int timesLate) {
        int rank = blocked.blockedOn();
        if (timesLate == LATE_BEFORE_BLOCKED + 1 || blocked != call || rank != awaited) {
            serial = (serial + 1) & SERIAL_MASK;
        }
        awaited = rank;
        call = blocked;
        caller = Thread.currentThread();
        hasOtherThreads = null;
        if (threads != null && awaited >= 0) {
            // As a request, it follows any question whose answer could end the wait.
            job.request(awaited, MessageType.WAITING, serial, 0, 0);
        }
    }

    /** Says whether a communicator has open {@code Async} collectives, which may yet release a rank that waits for this. */
    public void setOpen(BlockingCall collectives, boolean open) {
        var _ = open ? unaided.add(collectives) : unaided.remove(collectives);
    }

    /** Lets go of the calling thread, which is leaving the job. It needs no lock. */
    public void leave() {
        if (threads != null) {
            threads.remove();
        }
    }

    @Override
    public boolean handle(Message message) {
        long word = message.word(0);
        int source = message.source();
        BlockingCall blocked = call != null && awaited >= 0 && call.blockedOn() == awaited ? call : null;
        if (message.type() == MessageType.WAITING) {
            waiters.put(source, (int) word & SERIAL_MASK);
            if (blocked != null) {
                send(source, new Token(name(FINDING), 0, blocked.reluctance(), blocked.reluctance(), ""));
            }
        } else if (blocked != null && source == awaited && (word & SERIAL_MASK) == serial) {
            Token token = new Token(word - serial, message.word(1), message.word(2), message.word(3), message.text());
            Message.require(token.origin() < job.size() && token.lap() <= ENDING, "a token has no such origin or lap");
            Message.require(token.hops >= 0 && token.least >= 0 && token.least <= token.reluctance, "a bad token");
            onToken(blocked, token);
        }
        return true;
    }

    private void onToken(BlockingCall blocked, Token token) {
        int lap = token.lap();
        boolean isHome = token.origin() == job.rank();
        // Only a token from the most reluctant call gets round, so that all the others blame that one's rank. The count
        // of hops ends a token that has strayed onto a cycle without its origin.
        boolean isSpent = isHome
                ? token.name != name(lap) || lap == ENDING
                : token.reluctance < blocked.reluctance() || token.hops >= job.size();
        if (isSpent || (lap == ASKING && mayStillAct(blocked))) {
            return;
        }
        String text = token.text;
        String waits = lap != ASKING
                        || text.length() > (text.contains(blocked.describeCall()) ? MAX_TEXT / 6 : MAX_TEXT)
                ? text
                : "; rank " + job.rank() + " waits for rank " + awaited + " in " + blocked.describeCall() + text;
        long least = lap == FINDING ? Math.min(token.least, blocked.reluctance()) : token.least;
        Token next = isHome
                ? new Token(name(lap + 1), 0, token.reluctance, least, waits)
                : new Token(token.name, token.hops + 1, token.reluctance, least, waits);
        for (int waiter : waiters.keySet()) {
            send(waiter, next);
        }
        if (next.lap() == ENDING && blocked.reluctance() <= least) {
            String reason = "ranks wait for one another in different calls, with no other thread to make them";
            blocked.giveUp(reason + waits, least < token.reluctance ? token.origin() : -1);
        }
    }

    /** Returns whether anything but the blocked call can send for this rank. */
    private boolean mayStillAct(BlockingCall blocked) {
        if (threads == null
                || caller == null
                || unaided.size() > (unaided.contains(blocked) ? 1 : 0)
                || job.engine().hasPendingFutures()) {
            return true;
        }
        if (hasOtherThreads == null) {
            hasOtherThreads = threads.hasOtherThan(caller);
        }
        return hasOtherThreads;
    }

    private long name(int lap) {
        return (long) lap << 62 | (long) job.rank() << ORIGIN_SHIFT | (long) serial << SERIAL_BITS;
    }

    /** A token is a reply, and must not pass queued requests. It is dropped then, and another begins within a second. */
    private void send(int waiter, Token token) {
        Peer peer = job.peer(waiter);
        if (peer.isInOrder()) {
            long word = token.name | waiters.getOrDefault(waiter, 0);
            int handle = job.handleAt(waiter);
            peer.replyText(MessageType.WAIT_TOKEN, handle, word, token.hops, token.reluctance, token.least, token.text);
        }
    }

    private record Token(long name, long hops, long reluctance, long least, String text) {
        int lap() {
            return (int) (name >>> 62);
        }

        int origin() {
            return (int) (name >>> ORIGIN_SHIFT & 0xffffff);
        }
    }
}
