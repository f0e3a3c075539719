package io.rma4j.internal.sim;

import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.CollectiveRound;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.race.MemoryAccess;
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
    private int[] named = {};
    private @Nullable CollectiveRound round;
    private GroupOrder.@Nullable Receive receive;
    private @Nullable Status status;
    private boolean async;

    ContextCall(ContextObserver context, CallType type, String name, int peer) {
        super(context.rank, type, name, peer);
        this.context = context;
        group = context.group;
        member = context.member;
    }

    /** Ends the requests that the call covers, since from now on other ranks may rightly touch their buffers. */
    void prepare() {
        check(() -> {
            switch (type) {
                case FLUSH, UNLOCK -> context.requests.cover(peer, this, true);
                case FENCE, COMPLETE, FREE, CLOSE ->
                    context.requests.cover(Observer.EVERYONE, this, type != CallType.CLOSE);
                default -> {}
            }
        });
        onceAccepted(this::publish);
        if (type == CallType.CLOSE || type == CallType.FREE) {
            takeEffect();
        }
    }

    /** Returns the order that this collective shares with a context that it makes. */
    GroupOrder orderOf(Group made) {
        takeEffect();
        return round == null ? group : round.child(made);
    }

    private void publish() {
        switch (type) {
            case ALL_TO_ALL, FROM_ROOT, TO_ROOT, SCAN, DRAIN -> round = group.enterCollective(member);
            case FENCE -> round = context.window().enterFence();
            case POST -> context.window().post(named);
            case COMPLETE -> context.window().complete();
            case UNLOCK -> context.window().unlock(peer);
            case FLUSH -> context.window().flush(peer);
            case FREE, CLOSE -> round = context.isWindow() ? context.window().close() : null;
            default -> {}
        }
    }

    private void learn() {
        switch (type) {
            case START -> context.window().started(named);
            case AWAIT -> context.window().awaited();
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
        status = found;
        if (receive == null) {
            group.probed(member, found);
        }
        return found;
    }

    @Override
    public void handles(int source) {
        takeEffect();
        group.startReceive(member, source, 0).finish(new Status(source, 0, 0));
    }

    @Override
    public void accesses(AccessType access, Footprint footprint) {
        if (rank.cluster.scenario.checksRaces()) {
            CallSite site = site();
            check(() -> accesses.add(context.window().access(access, peer, footprint, site)));
        }
    }

    @Override
    public void saw(long offset) {
        context.window().observed(new Footprint(offset, null, Long.BYTES));
    }

    @Override
    public Buffer borrows(Buffer buffer, boolean written) {
        buffer.check(member, written, true);
        borrowed.add(new BorrowedBuffer(buffer, written, rank.cluster.scenario));
        return borrowed.getLast().lent();
    }

    @Override
    public void succeeded() {
        takeEffect();
        learn();
    }

    @Override
    public Request started(Request request) {
        takeEffect();
        async = true;
        RequestObserver observer = new RequestObserver(this, (Completion) request, borrowed);
        if (context.isWindow()) {
            context.requests.add(observer, peer, this);
        }
        return request;
    }

    /** Notes that the rank has seen the end of the request that this call started. */
    void requestEnded(RequestObserver observer, Request request, boolean succeeded) {
        context.requests.remove(observer, peer);
        if (succeeded) {
            status = receive == null ? null : request.status();
            learn();
        }
        finishOperations();
    }

    @Override
    void conclude() {
        if (!async) {
            finishOperations();
        }
    }

    private void finishOperations() {
        // A read that the target of a dynamic window refuses is over too.
        accesses.forEach(access -> context.window().done(access));
        if (receive != null) {
            receive.finish(status);
        }
    }
}
