package io.rma4j.internal.deadlock;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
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
 * time to end the calls.
 *
 * <p>It needs the progress lock. In the simulator it does nothing, since the scheduler there reports deadlocks.
 */
public final class WaitCycles implements Handler {
    private static final int FINDING = 0;
    private static final int ASKING = 1;
    private static final int ENDING = 2;

    /** Like {@link #ENDING}, from an origin that is cleaning up. Such a rank passes on no token but its own. */
    private static final int BLAMING = 3;

    // A token's word is its lap (2 bits), its origin (24), and the serial numbers of the origin's and receiver's waits.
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
     * @param isRepeat whether the call has sent nothing that another rank waits for since it was last declared
     */
    @SuppressWarnings("ReferenceEquality") // It must be the very same wait.
    public void declare(BlockingCall blocked, boolean isRepeat) {
        int rank = blocked.blockedOn();
        if (!isRepeat || blocked != call || rank != awaited) {
            serial = (serial + 1) & SERIAL_MASK;
        }
        awaited = rank;
        call = blocked;
        caller = Thread.currentThread();
        hasOtherThreads = null;
        if (threads != null && awaited >= 0) {
            job.reply(awaited, MessageType.WAITING, serial, 0, 0);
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
                send(source, token(FINDING), "");
            }
        } else if (blocked != null && source == awaited && (word & SERIAL_MASK) == serial) {
            onToken(blocked, word - serial, message.text());
        }
        return true;
    }

    private void onToken(BlockingCall blocked, long token, String text) {
        int lap = (int) (token >>> 62);
        int origin = (int) (token >>> ORIGIN_SHIFT & 0xffffff);
        Message.require(origin < job.size(), "a token comes from no rank");
        boolean isHome = origin == job.rank();
        boolean isSpent = isHome ? token != token(lap) || lap >= ENDING : blocked.isCleaningUp();
        if (isSpent || (lap == ASKING && mayStillAct(blocked))) {
            return;
        }
        String waits = lap != ASKING
                        || text.length() > (text.contains(blocked.describeCall()) ? MAX_TEXT / 6 : MAX_TEXT)
                ? text
                : "; rank " + job.rank() + " waits for rank " + awaited + " in " + blocked.describeCall() + text;
        int nextLap = !isHome ? lap : lap == FINDING ? ASKING : blocked.isCleaningUp() ? BLAMING : ENDING;
        for (int waiter : waiters.keySet()) {
            send(waiter, isHome ? token(nextLap) : token, waits);
        }
        if (nextLap >= ENDING && !blocked.isCleaningUp()) {
            String reason = "ranks wait for one another in different calls, with no other thread to make them";
            blocked.giveUp(reason + waits, nextLap == BLAMING ? origin : -1);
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

    private long token(int lap) {
        return (long) lap << 62 | (long) job.rank() << ORIGIN_SHIFT | (long) serial << SERIAL_BITS;
    }

    private void send(int waiter, long token, String text) {
        long word = token | waiters.getOrDefault(waiter, 0);
        job.peer(waiter).replyText(MessageType.WAIT_TOKEN, job.handleAt(waiter), word, text);
    }
}
