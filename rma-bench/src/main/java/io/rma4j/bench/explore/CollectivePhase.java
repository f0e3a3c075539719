package io.rma4j.bench.explore;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;

/** Collectives on the world or on the parts of a split. Those that are {@code Async} stay open until the phase ends. */
final class CollectivePhase implements Phase {
    private enum Kind {
        BARRIER,
        BROADCAST,
        ALL_REDUCE,
        ALL_GATHER,
        ALL_TO_ALL,
        ALL_REDUCE_ONE,
        REDUCE,
        SCAN,
        REDUCE_SCATTER,
        GATHER,
        SCATTER,
        RAGGED_ALL_GATHER,
        RAGGED_ALL_TO_ALL,
        ALL_REDUCE_BY_REDUCER,
        SCAN_BY_REDUCER
    }

    /** A rank's data is a function of the salt, so each rank can work out what all the others give. */
    private record Call(Kind kind, boolean async, int root, Op op, int length, long salt) {
        /** Returns the part that one rank has for another, or with the part 0, all its data. */
        long[] data(int rank, int part, int count) {
            long[] data = new long[count];
            long first = (salt + rank * 7919L + part) * 0x9E3779B97F4A7C15L;
            Arrays.setAll(data, i -> (first ^ first >>> 29) * (2L * i + 1));
            return data;
        }

        long[] data(int rank, int part) {
            return data(rank, part, length);
        }

        long[] ragged(int rank, int part) {
            return data(rank, part, Math.floorMod(data(rank, part, 1)[0] >> 8, length + 1));
        }

        long[] reduced(int ranks, int part, LongBinaryOperator combine) {
            long[] result = data(0, part);
            for (int rank = 1; rank < ranks; rank++) {
                long[] next = data(rank, part);
                Arrays.setAll(result, i -> combine.applyAsLong(result[i], next[i]));
            }
            return result;
        }

        long[] reduced(int ranks, int part) {
            return reduced(ranks, part, (left, right) -> Model.combine(op, left, right));
        }
    }

    private final List<Call> calls = new ArrayList<>();
    private final boolean splits;
    private final int[] colours;
    private final int[] keys;

    CollectivePhase(int ranks, RandomChoices choices) {
        splits = choices.oneIn(4);
        colours = IntStream.range(0, ranks).map(_ -> choices.below(2)).toArray();
        keys = choices.permutation(ranks);
        // Short collectives move to shared memory once a communicator has made some.
        boolean manyShort = choices.oneIn(6);
        for (int left = manyShort ? 22 : choices.between(1, 5); left > 0; left--) {
            Kind kind = manyShort && !choices.oneIn(8)
                    ? choices.among(List.of(Kind.BARRIER, Kind.ALL_REDUCE_ONE))
                    : choices.among(Kind.class);
            boolean async = choices.oneIn(manyShort ? 10 : 2);
            Op op = choices.among(Model.COMMUTING);
            calls.add(new Call(kind, async, choices.below(ranks), op, choices.length(), choices.longs(1)[0]));
        }
    }

    @Override
    public void run(RankState rank) {
        Communicator group = splits ? rank.world.split(colours[rank.rank], keys[rank.rank]) : rank.world;
        if (splits) {
            int[] peers = IntStream.range(0, colours.length)
                    .filter(other -> colours[other] == colours[rank.rank])
                    .toArray();
            long below = IntStream.of(peers)
                    .filter(other -> keys[other] < keys[rank.rank])
                    .count();
            Model.expect("split", new long[] {below, peers.length}, group.rank(), group.size());
        }
        for (Call call : calls) {
            new Attempt(rank, group, call).run();
        }
        rank.finishRequests(/* covered= */ false);
        if (splits) {
            group.close();
        }
    }

    @Override
    public String toString() {
        return "collectives " + (splits ? "in the parts " + Arrays.toString(colours) + " " : "") + calls;
    }

    /** Composes the maps x -> ax + b that the halves of two longs stand for. That is associative, but does not commute. */
    private static long compose(long left, long right) {
        int factor = (int) (right >> 32) | 1;
        int offset = factor * (int) left + (int) right;
        int product = factor * ((int) (left >> 32) | 1);
        return (long) product << 32 | Integer.toUnsignedLong(offset);
    }

    private static void compose(MemorySegment left, MemorySegment right) {
        for (long i = 0; i < left.byteSize() / Long.BYTES; i++) {
            right.setAtIndex(JAVA_LONG, i, compose(left.getAtIndex(JAVA_LONG, i), right.getAtIndex(JAVA_LONG, i)));
        }
    }

    /** One rank's making of one call. */
    private static final class Attempt {
        private final RankState rank;
        private final Communicator group;
        private final Call call;
        private final int me;
        private final int size;
        private final int root;
        private long[] expected = {};
        private long[] result = {};

        Attempt(RankState rank, Communicator group, Call call) {
            this.rank = rank;
            this.group = group;
            this.call = call;
            me = group.rank();
            size = group.size();
            root = call.root() % size;
        }

        void run() {
            MemorySegment mine = MemorySegment.ofArray(call.data(me, 0));
            if (!call.async() || !start(mine)) {
                block(mine);
                check();
            }
        }

        private void check() {
            Model.expect(call, expected, result);
        }

        /** Returns a buffer for a result that must come to equal the given one. */
        private MemorySegment expecting(long[] values) {
            expected = values;
            result = new long[values.length];
            return MemorySegment.ofArray(result);
        }

        private MemorySegment broadcastBuffer() {
            MemorySegment buffer = expecting(call.data(root, 0));
            return me == root ? buffer.copyFrom(MemorySegment.ofArray(expected)) : buffer;
        }

        private MemorySegment myParts() {
            return MemorySegment.ofArray(joined(part -> call.data(me, part)));
        }

        private long[][] eachRank(IntFunction<long[]> part) {
            return IntStream.range(0, size).mapToObj(part).toArray(long[][]::new);
        }

        private long[] joined(IntFunction<long[]> part) {
            return Arrays.stream(eachRank(part)).flatMapToLong(Arrays::stream).toArray();
        }

        /** Returns false if the call has no {@code Async} form. */
        private boolean start(MemorySegment mine) {
            Request request = switch (call.kind()) {
                case BARRIER -> group.barrierAsync();
                case BROADCAST -> group.broadcastAsync(root, broadcastBuffer());
                case ALL_REDUCE -> group.allReduceAsync(JAVA_LONG, mine, expecting(call.reduced(size, 0)), call.op());
                case ALL_GATHER -> group.allGatherAsync(mine, expecting(joined(other -> call.data(other, 0))));
                case ALL_TO_ALL -> group.allToAllAsync(myParts(), expecting(joined(other -> call.data(other, me))));
                default -> null;
            };
            if (request != null) {
                rank.whenDone(request, this::check);
            }
            return request != null;
        }

        private void block(MemorySegment mine) {
            Op op = call.op();
            long[] none = {};
            switch (call.kind()) {
                case BARRIER -> group.barrier();
                case BROADCAST -> group.broadcast(root, broadcastBuffer());
                case ALL_REDUCE -> group.allReduce(JAVA_LONG, mine, expecting(call.reduced(size, 0)), op);
                case ALL_GATHER -> group.allGather(mine, expecting(joined(other -> call.data(other, 0))));
                case ALL_TO_ALL -> group.allToAll(myParts(), expecting(joined(other -> call.data(other, me))));
                case ALL_REDUCE_ONE ->
                    expecting(Arrays.copyOf(call.reduced(size, 0), 1))
                            .set(JAVA_LONG, 0, group.allReduceLong(mine.get(JAVA_LONG, 0), op));
                case REDUCE ->
                    group.reduce(root, JAVA_LONG, mine, expecting(me == root ? call.reduced(size, 0) : none), op);
                case SCAN -> group.scan(JAVA_LONG, mine, expecting(call.reduced(me + 1, 0)), op);
                case REDUCE_SCATTER -> group.reduceScatter(JAVA_LONG, myParts(), expecting(call.reduced(size, me)), op);
                case GATHER -> group.gather(root, mine, expecting(me == root ? joined(r -> call.data(r, 0)) : none));
                case SCATTER -> group.scatter(root, myParts(), expecting(call.data(root, me)));
                case RAGGED_ALL_GATHER -> checkParts(group.allGather(call.ragged(me, 0)), 0);
                case RAGGED_ALL_TO_ALL -> checkParts(group.allToAll(eachRank(part -> call.ragged(me, part))), me);
                case ALL_REDUCE_BY_REDUCER ->
                    group.allReduce(JAVA_LONG, mine, expecting(composed(size)), CollectivePhase::compose);
                case SCAN_BY_REDUCER ->
                    group.scan(JAVA_LONG, mine, expecting(composed(me + 1)), CollectivePhase::compose);
            }
        }

        private long[] composed(int ranks) {
            return call.reduced(ranks, 0, CollectivePhase::compose);
        }

        private void checkParts(long[][] parts, int part) {
            for (int other = 0; other < size; other++) {
                Model.expect(call, call.ragged(other, part), parts[other]);
            }
        }
    }
}
