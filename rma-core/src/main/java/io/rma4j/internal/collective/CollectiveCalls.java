package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.internal.collective.StepExecutor.Reduction;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.topology.Group;
import io.rma4j.internal.trace.Trace;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's collectives: their argument checks, and what surrounds each schedule. A call whose arguments are
 * refused still takes its number. If every rank made the mistake they all go on; if not, the others find out.
 */
public final class CollectiveCalls {
    private final Context context;
    private final CallSequence sequence;
    private final StepExecutor executor;
    private final Movement movement;
    private final Reductions reductions;
    private final WorkBuffer work = new WorkBuffer();
    private final Schedules schedules;
    private final Group everyone;
    private final SharedPaths shared;

    /** A collective whose arguments have passed. */
    private record Plan(long signature, Runnable schedule) {}

    public CollectiveCalls(Context context) {
        this.context = context;
        this.sequence = new CallSequence(context);
        this.executor = new StepExecutor(context, sequence);
        this.movement = new Movement(executor);
        this.reductions = new Reductions(executor, context.engine().kernels());
        this.schedules = new Schedules(context, executor, movement, reductions, work);
        this.everyone = schedules.everyone();
        this.shared = new SharedPaths(context, sequence, schedules);
    }

    public Context context() {
        return context;
    }

    public CallSequence sequence() {
        return sequence;
    }

    public void barrier() {
        Trace.Call event = enter(CollectiveKind.BARRIER.signature());
        try {
            shared.barrier();
        } finally {
            leave(event, CollectiveKind.BARRIER);
        }
    }

    /** Combines one int, float, long or double from each rank, without allocating. */
    public long allReduce(Element element, long bits, Op op) {
        if (op == null || !isReducing(element, op)) {
            run(CollectiveKind.ALL_REDUCE, () -> {
                throw refusal(element, op);
            });
        }
        Trace.Call event = enter(CollectiveKind.ALL_REDUCE.signature(0, element.bytes(), element, op));
        try {
            return shared.allReduce(element, bits, op);
        } finally {
            leave(event, CollectiveKind.ALL_REDUCE);
        }
    }

    /** Replaces each value by its least over all ranks, as a step of {@code call}. */
    public void minimise(CollectiveKind call, long[] values) {
        MemorySegment all = MemorySegment.ofArray(values);
        run(call, () -> new Plan(call.signature(), () -> schedules.allReduce(Element.LONG, Op.MIN, all, all)));
    }

    public void broadcast(CollectiveKind call, int root, MemorySegment data) {
        run(call, () -> {
            context.checkRank(root, "root");
            Buffer.check(context.rank(), data, context.rank() != root);
            return new Plan(call.signature(root, data.byteSize()), () -> schedules.broadcast(root, data));
        });
    }

    public void allReduce(ValueLayout layout, MemorySegment source, MemorySegment result, Op op) {
        run(CollectiveKind.ALL_REDUCE, () -> {
            Element element = checkReduction(layout, source, op);
            checkResult(source, result);
            return new Plan(
                    CollectiveKind.ALL_REDUCE.signature(0, source.byteSize(), element, op),
                    () -> shared.allReduce(element, op, source, result));
        });
    }

    public void reduce(int root, ValueLayout layout, MemorySegment source, MemorySegment result, Op op) {
        run(CollectiveKind.REDUCE, () -> {
            context.checkRank(root, "root");
            Element element = checkReduction(layout, source, op);
            if (context.rank() == root) {
                checkResult(source, result);
            }
            return new Plan(
                    CollectiveKind.REDUCE.signature(root, source.byteSize(), element, op),
                    () -> schedules.reduce(root, element, op, source, result));
        });
    }

    public void scan(CollectiveKind call, ValueLayout layout, MemorySegment source, MemorySegment result, Op op) {
        run(call, () -> {
            Element element = checkReduction(layout, source, op);
            checkResult(source, result);
            return new Plan(call.signature(0, source.byteSize(), element, op), () -> {
                MemorySegment inclusive = call == CollectiveKind.SCAN ? result : work.slice(source.byteSize());
                reductions.scan(everyone, element, op, source, inclusive);
                if (call == CollectiveKind.EXCLUSIVE_SCAN) {
                    shift(inclusive, result);
                }
            });
        });
    }

    public void reduceScatter(
            ValueLayout layout, MemorySegment source, long @Nullable [] sizes, MemorySegment result, Op op) {
        run(CollectiveKind.REDUCE_SCATTER, () -> {
            Element element = checkReduction(layout, source, op);
            Parts parts = cut(source, "source", false, sizes, result, true);
            for (int rank = 0; rank < context.size(); rank++) {
                checkWhole(element, parts.size(rank));
            }
            long size = sizes == null ? source.byteSize() : Parts.hash(sizes);
            return new Plan(CollectiveKind.REDUCE_SCATTER.signature(0, size, element, op), () -> {
                MemorySegment partial = work.slice(result.byteSize());
                reductions.reduceScatter(everyone, new Reduction(element, op), source, parts, partial);
                result.copyFrom(partial);
            });
        });
    }

    public void gather(int root, MemorySegment mine, MemorySegment all, long @Nullable [] sizes) {
        run(CollectiveKind.GATHER, () -> {
            context.checkRank(root, "root");
            long signature = CollectiveKind.GATHER.signature(root, 0);
            if (context.rank() != root) {
                Buffer.check(context.rank(), mine, false);
                return new Plan(signature, () -> executor.send(root, mine).exchange());
            }
            Parts parts = cut(all, "gathered buffer", true, sizes, mine, false);
            return new Plan(signature, () -> movement.gatherAtRoot(everyone, mine, all, parts));
        });
    }

    public void scatter(int root, MemorySegment all, long @Nullable [] sizes, MemorySegment mine) {
        run(CollectiveKind.SCATTER, () -> {
            context.checkRank(root, "root");
            long signature = CollectiveKind.SCATTER.signature(root, 0);
            if (context.rank() != root) {
                Buffer.check(context.rank(), mine, true);
                return new Plan(signature, () -> executor.receive(root, mine).exchange());
            }
            Parts parts = cut(all, "scattered buffer", false, sizes, mine, true);
            return new Plan(signature, () -> movement.scatterFromRoot(everyone, all, parts, mine));
        });
    }

    public void allGather(CollectiveKind call, MemorySegment mine, MemorySegment all, long @Nullable [] sizes) {
        run(call, () -> {
            Parts parts = cut(all, "gathered buffer", true, sizes, mine, false);
            long size = sizes == null ? mine.byteSize() : Parts.hash(sizes);
            return new Plan(
                    call.signature(0, call == CollectiveKind.ALL_GATHER ? size : 0),
                    () -> schedules.allGather(mine, all, parts));
        });
    }

    public void allToAll(
            MemorySegment source, long @Nullable [] sourceSizes, MemorySegment result, long @Nullable [] resultSizes) {
        run(CollectiveKind.ALL_TO_ALL, () -> {
            long each = source.byteSize() / context.size();
            Parts sent = cut(source, "source", false, sourceSizes, each);
            Parts received = cut(result, "result", true, resultSizes, each);
            checkSize("part for itself", sent.size(context.rank()), received.size(context.rank()));
            return new Plan(CollectiveKind.ALL_TO_ALL.signature(), () -> {
                boolean inPlace = source.asOverlappingSlice(result).isPresent();
                MemorySegment from = inPlace ? work.slice(source.byteSize()).copyFrom(source) : source;
                movement.allToAll(everyone, from, sent, result, received);
            });
        });
    }

    private void run(CollectiveKind call, Supplier<Plan> checks) {
        Plan plan;
        try {
            context.checkOpen();
            plan = checks.get();
        } catch (RuntimeException refused) {
            leave(enter(call.signature()), call);
            throw refused;
        }
        Trace.Call event = enter(plan.signature());
        try {
            plan.schedule().run();
        } catch (RuntimeException | Error e) {
            // All ranks hear of a failed or closed rank anyway, and should name it.
            if (!(e instanceof RankFailedException) && !context.closing().isClosed()) {
                sequence.breakGroup(context.name(context.rank()) + " failed in " + sequence + ": " + e);
            }
            throw e;
        } finally {
            leave(event, call);
        }
    }

    private Trace.@Nullable Call enter(long signature) {
        Trace.Call event = Trace.begin(Trace.Kind.COLLECTIVE);
        sequence.enter(signature);
        return event;
    }

    private void leave(Trace.@Nullable Call event, CollectiveKind call) {
        try {
            work.trim();
            reductions.trim();
        } finally {
            sequence.leave();
        }
        Trace.end(event, context.engine().rank(), call.label(), Trace.EVERYONE);
    }

    private void shift(MemorySegment out, MemorySegment in) {
        if (context.rank() + 1 < context.size()) {
            executor.send(context.rank() + 1, out);
        }
        if (context.rank() > 0) {
            executor.receive(context.rank() - 1, in);
        }
        executor.exchange();
    }

    /** Cuts {@code whole} into parts, of which {@code mine} is this rank's. */
    private Parts cut(
            MemorySegment whole,
            String name,
            boolean written,
            long @Nullable [] sizes,
            MemorySegment mine,
            boolean mineWritten) {
        Buffer.check(context.rank(), mine, mineWritten);
        Parts parts = cut(whole, name, written, sizes, mine.byteSize());
        checkSize("own part", mine.byteSize(), parts.size(context.rank()));
        return parts;
    }

    private Parts cut(MemorySegment whole, String name, boolean written, long @Nullable [] sizes, long each) {
        Buffer.check(context.rank(), whole, written);
        Parts parts =
                sizes == null ? Parts.equal(context.size(), each) : Parts.of(context.rank(), context.size(), sizes);
        checkSize(name, whole.byteSize(), parts.total());
        return parts;
    }

    private Element checkReduction(ValueLayout layout, MemorySegment source, Op op) {
        Element element = Element.of(layout);
        if (op == null || !isReducing(element, op)) {
            throw refusal(element, op);
        }
        Buffer.check(context.rank(), source, false);
        checkWhole(element, source.byteSize());
        return element;
    }

    private void checkResult(MemorySegment source, MemorySegment result) {
        Buffer.check(context.rank(), result, true);
        checkSize("result", result.byteSize(), source.byteSize());
        if (source.address() != result.address()
                && source.asOverlappingSlice(result).isPresent()) {
            throw new IllegalArgumentException(
                    "rank " + context.rank() + ": the source and the result overlap, but are not the same bytes");
        }
    }

    private void checkWhole(Element element, long size) {
        if (size % element.bytes() != 0) {
            throw new IllegalArgumentException(
                    "rank " + context.rank() + ": " + size + " bytes are not a whole number of " + element + "s");
        }
    }

    private void checkSize(String name, long actual, long needed) {
        if (actual != needed) {
            throw new IllegalArgumentException(
                    "rank " + context.rank() + ": the " + name + " has " + actual + " bytes, but needs " + needed);
        }
    }

    private static boolean isReducing(Element element, Op op) {
        return op != Op.REPLACE && op != Op.NO_OP && Scalars.supports(element, op);
    }

    private IllegalArgumentException refusal(Element element, @Nullable Op op) {
        return new IllegalArgumentException("rank " + context.rank() + ": " + op + " cannot reduce " + element + "s");
    }
}
