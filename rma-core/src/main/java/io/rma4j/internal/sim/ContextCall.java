package io.rma4j.internal.sim;

import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.sim.memory.AddressRange;
import io.rma4j.internal.sim.memory.BorrowedBuffer;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.CollectiveRound;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.race.MemoryAccess;
import io.rma4j.internal.sim.schedule.HaltError;
import io.rma4j.internal.topology.Group;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call on a communicator, window or mailbox. It tells the race checker what the call publishes and what it learns. */
final class ContextCall extends SimCall {
    private final ContextObserver context;
    private final GroupOrder group;
    private final int member;
    private final List<BorrowedBuffer> borrowed = new ArrayList<>(0);
    private final List<MemoryAccess> accesses = new ArrayList<>(1);
    private final List<Buffer> results = new ArrayList<>(0);
    private int[] named = {};
    private @Nullable CollectiveRound round;
    private GroupOrder.@Nullable Receive receive;
    private @Nullable Status status;
    private boolean async;
    private boolean succeeded;

    ContextCall(ContextObserver context, CallType type, String name, int peer) {
        super(context.rank, type, name, peer);
        this.context = context;
        group = context.group;
        member = context.member;
    }

    /**
     * Issues the held writes that the call completes, and ends the requests that it covers, since from now on other
     * ranks may rightly access their buffers.
     */
    void prepare() {
        try {
            cover();
        } catch (HaltError e) {
            close();
            throw e;
        }
        onceAccepted(this::publish);
        if (type == CallType.CLOSE || type == CallType.FREE) {
            takeEffect();
        }
    }

    private void cover() {
        switch (type) {
            case FLUSH, UNLOCK, FENCE, FREE, CLOSE -> cluster.heldWrites.release(context, peer);
            case COMPLETE -> cluster.heldWrites.complete(context);
            case AWAIT_SIGNAL -> cluster.heldWrites.release(context, member);
            default -> {}
        }
        check(() -> {
            switch (type) {
                case FLUSH, UNLOCK -> context.requests.cover(peer, this, true);
                case FENCE, COMPLETE, FREE, CLOSE ->
                    context.requests.cover(Observer.EVERYONE, this, type != CallType.CLOSE);
                default -> {}
            }
        });
    }

    /** Returns the order that this collective shares with a context that it makes. */
    GroupOrder orderOf(Group made) {
        takeEffect();
        return round == null ? group : round.child(made);
    }

    private void publish() {
        switch (type) {
            case ALL_TO_ALL, FROM_ROOT, TO_ROOT, SCAN -> {
                round = group.enterCollective(member);
                context.openCollectives++;
            }
            case FENCE -> round = context.window().enterFence();
            case POST -> context.window().post(named);
            case COMPLETE -> context.window().complete();
            case UNLOCK -> context.window().unlock(peer);
            case FLUSH -> context.window().flush(peer);
            case FREE, CLOSE -> {
                if (context.isWindow()) {
                    rank.windowAccesses.remove(context.window(), _ -> true);
                    round = context.window().close();
                }
            }
            default -> {}
        }
    }

    private void learn() {
        switch (type) {
            case START -> context.window().started(named);
            case AWAIT -> {
                cluster.heldWrites.await(context);
                context.window().awaited();
            }
            case DRAIN -> group.learnFromAll(member);
            case LOCK_SHARED, LOCK_EXCLUSIVE -> context.window().locked(peer, type == CallType.LOCK_EXCLUSIVE);
            default -> {
                if (round != null && type != CallType.CLOSE) {
                    round.leave(member, type, peer);
                }
            }
        }
    }

    @Override
    public void names(int[] ranks) {
        named = ranks.clone();
    }

    @Override
    public void sends(int target, int tag) {
        onceAccepted(() -> group.send(member, target, tag));
    }

    @Override
    public void receives(int source, int tag) {
        receive = group.startReceive(member, source, tag);
    }

    @Override
    public Status found(Status found) {
        takeEffect();
        succeeded = true;
        status = found;
        if (receive == null) {
            group.probed(member, found);
        }
        return found;
    }

    @Override
    public void handles(int source) {
        takeEffect();
        madeProgress();
        group.startReceive(member, source, 0).finish(new Status(source, 0, 0));
    }

    @Override
    public void accesses(AccessType access, Footprint footprint) {
        takeEffect();
        if (access.fetches) {
            cluster.heldWrites.release(context, peer);
        }
        if (cluster.scenario.checksRaces()) {
            check(() -> accesses.add(context.window().access(access, peer, footprint, site(), known())));
        }
    }

    @Override
    public boolean holdsWrite(long bytes) {
        return cluster.heldWrites.admit(context, peer, bytes);
    }

    @Override
    public void hold(long bytes, Runnable write, @Nullable Runnable flush) {
        accesses.forEach(context.window()::hold);
        cluster.heldWrites.hold(context, peer, bytes, write, flush);
    }

    @Override
    public void saw(long offset) {
        context.window().observed(member, new Footprint(offset, null, Long.BYTES));
    }

    @Override
    public void detached(long offset) {
        rank.windowAccesses.remove(context.window(), start -> start == offset);
    }

    /**
     * A source is read before the call publishes anything, and a result is written after the call has learned all that
     * it will. Those are the only moments at which the program may be sure that the call accesses them.
     */
    @Override
    public void uses(Buffer buffer, boolean written) {
        if (!cluster.scenario.checksRaces()) {
            return;
        }
        onceAcceptedFirst(() -> {
            rank.borrowed.checkUse(buffer, written, name, this::site, known());
            if (!written) {
                rank.windowAccesses.use(buffer, buffer.size(), false, this::site, known());
            }
        });
        if (written) {
            results.add(buffer);
        }
    }

    @Override
    public Buffer borrows(Buffer buffer, boolean written) {
        buffer.check(member, written, true);
        if (cluster.scenario.checksRaces() && CallSite.isReplayCalling()) {
            return buffer;
        }
        uses(buffer, written);
        boolean checks = cluster.scenario.checksRaces();
        // An operation on the rank's own window may itself change its source.
        boolean changesItself = !written
                && peer == member
                && context.isWindow()
                && rank.windowAccesses.watches(
                        AddressRange.of(buffer.memory(), 0, buffer.memory().byteSize()));
        String call = peer == Observer.EVERYONE ? name : name + " with rank " + peer;
        borrowed.add(new BorrowedBuffer(
                buffer, written, call, site(), checks || cluster.scenario.varied(), checks && !changesItself));
        return borrowed.getLast().lent();
    }

    @Override
    public void succeeded() {
        takeEffect();
        learn();
        succeeded = true;
    }

    @Override
    public Request started(Request request) {
        takeEffect();
        async = true;
        borrowed.forEach(rank.borrowed::add);
        RequestObserver observer = new RequestObserver(this, (Completion) request, borrowed);
        if (context.isWindow()) {
            context.requests.add(observer, peer, this);
        }
        return request;
    }

    /** Notes that the rank has seen the end of the request that this call started. */
    void requestEnded(RequestObserver observer, Request request, boolean done) {
        context.requests.remove(observer, peer);
        borrowed.forEach(rank.borrowed::remove);
        succeeded = done;
        if (succeeded) {
            status = receive == null ? null : request.status();
            learn();
        }
        finishOperations();
    }

    @Override
    void conclude() {
        if (type.isCollective() && round != null) {
            context.openCollectives--;
        } else if (type.isCollective() && context.openCollectives == 0) {
            // A collective that throws without having waited keeps its place in the order of calls all the same,
            // unless it was refused because another thread is in one.
            var _ = group.enterCollective(member);
        }
        if (!async) {
            finishOperations();
        }
    }

    @Override
    void beforeReturn() {
        // Without the agent it is not known which value a program that spins on its own memory reads next.
        if (type == CallType.SYNC && !cluster.hasAgent && context.isOwnMemoryRevealed()) {
            context.window().observed(member, new Footprint(0, null, Long.MAX_VALUE));
        }
    }

    private void finishOperations() {
        // A read that the target of a dynamic window refuses is over too.
        accesses.forEach(access -> context.window().done(access));
        if (receive != null) {
            receive.finish(status);
        }
        for (int i = 0; succeeded && i < results.size(); i++) {
            Buffer result = results.get(i);
            rank.windowAccesses.use(result, status == null ? result.size() : status.size(), true, this::site, null);
        }
        results.clear();
    }
}
