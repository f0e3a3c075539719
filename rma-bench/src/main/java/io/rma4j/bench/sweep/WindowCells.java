package io.rma4j.bench.sweep;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Window;
import io.rma4j.bench.sweep.Fixtures.Target;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/** The cells in which rank 0 operates on rank 1's window. Each step ends with a flush. */
final class WindowCells {
    static final long[] SIZES = {8, 64, 512, 4 << 10, 16 << 10, 128 << 10, 1 << 20, 4 << 20, 16 << 20};
    static final long[] TYPED_SIZES = {256, 4 << 10, 64 << 10, 1 << 20};
    static final int[] BURSTS = {1, 16, 256, 4096};

    private static final int SCATTERED_ELEMENTS = 1 << 16;
    private static final long[] MAPPED_SIZES = {8, 256, 4 << 10, 64 << 10, 1 << 20, 16 << 20};
    private static final long[] FEW_SIZES = {8, 4 << 10, 256 << 10};

    private final Fixtures fixtures;
    private final List<Cell> cells = new ArrayList<>();

    WindowCells(Fixtures fixtures) {
        this.fixtures = fixtures;
    }

    /** Every operation on every element, in bulk. */
    List<Cell> operations() {
        for (String kind : fixtures.windowKinds()) {
            boolean mapped = kind.equals("allocated");
            for (Numeric element : kind.equals("dynamic") ? List.of(Numeric.DOUBLE) : List.of(Numeric.values())) {
                for (Op op : element.operations()) {
                    for (String memory : mapped ? Fixtures.MEMORY : List.of("array")) {
                        for (long bytes : mapped ? MAPPED_SIZES : FEW_SIZES) {
                            if (bytes <= Fixtures.capacity(element)) {
                                String call = op == Op.NO_OP ? "getAndAccumulate" : "accumulate";
                                contiguous(fixtures.target(kind, element), call, element, op, memory, bytes);
                            }
                        }
                    }
                }
            }
        }
        return cells;
    }

    /** Every operation on single elements. */
    List<Cell> scalars() {
        for (String kind : fixtures.windowKinds()) {
            for (Numeric element : Numeric.values()) {
                for (Op op : element == Numeric.CHAR ? List.<Op>of() : element.operations()) {
                    Target target = fixtures.target(kind, element);
                    for (boolean fetch : new boolean[] {false, true}) {
                        Runnable step = scalar(target.window(), target.index(), element, op, fetch);
                        String call = fetch ? "getAndAccumulate" : "accumulate";
                        add(target, List.of(call, op.name(), element.toString()), Long.BYTES, 1, step, List.of());
                    }
                }
            }
        }
        return cells;
    }

    /** Contiguous data of every size, in every kind of memory. */
    List<Cell> transfers() {
        for (String kind : fixtures.windowKinds()) {
            for (String call : List.of("put", "get", "accumulate", "getAndAccumulate")) {
                for (long bytes : SIZES) {
                    Target target = fixtures.target(kind, Numeric.LONG);
                    Fixtures.MEMORY.forEach(memory -> contiguous(target, call, Numeric.LONG, Op.SUM, memory, bytes));
                    if (!call.equals("getAndAccumulate") && bytes <= 1 << 20) {
                        contiguous(target, call, Numeric.LONG, Op.SUM, "array overload", bytes);
                    }
                }
            }
        }
        return cells;
    }

    /** Every shape of datatype, at the target, at the origin and on both sides. */
    List<Cell> datatypes() {
        for (String kind : fixtures.windowKinds()) {
            boolean mapped = kind.equals("allocated");
            for (String shape : BlockPattern.SHAPES) {
                for (String call : List.of("put", "get", "accumulate")) {
                    for (long bytes : TYPED_SIZES) {
                        Target target = fixtures.target(kind, Numeric.LONG);
                        typed(target, call, shape, "at target", "array", bytes);
                        if (mapped) {
                            typed(target, call, shape, "at target", "native", bytes);
                        }
                        for (String memory : mapped
                                ? Fixtures.MEMORY
                                : kind.equals("exposed") ? List.of("array") : List.<String>of()) {
                            typed(target, call, shape, "at origin", memory, bytes);
                            typed(target, call, shape, "on both sides", memory, bytes);
                        }
                    }
                }
            }
        }
        return cells;
    }

    /** Small operations, many to a flush, blocking and not. */
    List<Cell> bursts() {
        for (String kind : fixtures.windowKinds()) {
            Target target = fixtures.target(kind, Numeric.LONG);
            Window window = target.window();
            for (int bytes : new int[] {8, 256}) {
                for (int count : BURSTS) {
                    MemorySegment[] sources =
                            slices(fixtures.source("array", Numeric.LONG, (long) count * bytes), bytes);
                    MemorySegment[] results =
                            slices(fixtures.result("array", Numeric.LONG, (long) count * bytes), bytes);
                    long first = target.index();
                    long words = bytes / Long.BYTES;
                    burst(target, "put", bytes, count, i -> window.put(1, first + i * words, sources[i]));
                    awaited(target, "putAsync", bytes, count, i -> window.putAsync(1, first + i * words, sources[i]));
                    awaited(target, "getAsync", bytes, count, i -> window.getAsync(1, first + i * words, results[i]));
                    awaited(
                            target,
                            "accumulateAsync",
                            bytes,
                            count,
                            i -> window.accumulateAsync(1, first + i * words, sources[i], Op.SUM));
                    awaited(
                            target,
                            "getAndAccumulateAsync",
                            bytes,
                            count,
                            i -> window.getAndAccumulateAsync(1, first + i * words, sources[i], results[i], Op.SUM));
                }
            }
        }
        return cells;
    }

    /** Single elements at random indices, in one call and in a loop. Costs are for one element. */
    List<Cell> scattered() {
        for (String kind : fixtures.windowKinds()) {
            for (Numeric element : Numeric.values()) {
                for (String memory : element == Numeric.LONG ? Fixtures.MEMORY : List.of("array")) {
                    for (int count : BURSTS) {
                        scattered(fixtures.target(kind, element), element, memory, count);
                    }
                }
            }
        }
        return cells;
    }

    static MemorySegment[] slices(MemorySegment whole, int bytes) {
        MemorySegment[] slices = new MemorySegment[(int) whole.byteSize() / bytes];
        for (int i = 0; i < slices.length; i++) {
            slices[i] = whole.asSlice((long) i * bytes, bytes);
        }
        return slices;
    }

    private void contiguous(Target target, String call, Numeric element, Op op, String memory, long bytes) {
        Window window = target.window();
        long index = target.index();
        MemorySegment source = fixtures.source(memory, element, bytes);
        MemorySegment result = fixtures.result(memory, element, bytes);
        boolean overload = memory.equals("array overload");
        long[] array = new long[overload ? element.count(bytes) : 0];
        Runnable step = switch (call) {
            case "put" -> overload ? () -> window.put(1, index, array) : () -> window.put(1, index, source);
            case "get" -> overload ? () -> window.get(1, index, array) : () -> window.get(1, index, result);
            case "accumulate" ->
                overload ? () -> window.accumulate(1, index, array, op) : () -> window.accumulate(1, index, source, op);
            default -> () -> window.getAndAccumulate(1, index, source, result, op);
        };
        Cell loop = fixtures.loop(element, op, bytes);
        List<Cell> plain = switch (call) {
            case "put", "get" -> fixtures.plain(target.kind(), 1, fixtures.copy(bytes));
            case "accumulate" -> fixtures.plain(target.kind(), 1, loop);
            default ->
                op == Op.NO_OP
                        ? fixtures.plain(target.kind(), 1, fixtures.copy(bytes))
                        : fixtures.plain(target.kind(), 2, loop, fixtures.copy(bytes));
        };
        add(target, List.of(call, op.name(), element.toString(), memory), bytes, 1, step, plain);
    }

    private void typed(Target target, String call, String shape, String side, String memory, long bytes) {
        Datatype spread = fixtures.pattern(shape, bytes).type();
        boolean ints = shape.equals("column of ints");
        Numeric element =
                ints && bytes * BlockPattern.SPREAD <= Fixtures.capacity(Numeric.INT) ? Numeric.INT : Numeric.LONG;
        Numeric packedElement = ints ? Numeric.INT : Numeric.LONG;
        Datatype packed = Datatype.contiguous(packedElement.count(bytes), Datatype.of(packedElement.layout()));
        Datatype there = side.equals("at origin") ? packed : spread;
        Datatype here = side.equals("at target") ? packed : spread;
        MemorySegment data = fixtures.source(memory, element, bytes * BlockPattern.SPREAD);
        Window window = target.window();
        long index = target.index();
        Runnable step = switch (call) {
            case "put" -> () -> window.put(1, index, there, data, here);
            case "get" -> () -> window.get(1, index, there, data, here);
            default -> () -> window.accumulate(1, index, there, data, here, Op.SUM);
        };
        Cell scatter = fixtures.scatter(shape, bytes, call.equals("accumulate"));
        Cell[] work = side.equals("on both sides")
                ? new Cell[] {scatter, fixtures.scatter(shape, bytes, false)}
                : new Cell[] {scatter};
        add(target, List.of(call, shape, side, memory), bytes, 1, step, fixtures.plain(target.kind(), 1, work));
    }

    private void scattered(Target target, Numeric element, String memory, int count) {
        Window window = target.window();
        long[] indices = new Random(count)
                .longs(count, target.index(), target.index() + SCATTERED_ELEMENTS)
                .toArray();
        long bytes = count * element.layout().byteSize();
        MemorySegment source = fixtures.source(memory, element, bytes);
        MemorySegment result = fixtures.result(memory, element, bytes);
        Map<String, Runnable> forms = new LinkedHashMap<>();
        forms.put("scattered put", () -> window.put(1, indices, source));
        forms.put("scattered accumulate", () -> window.accumulate(1, indices, source, Op.SUM));
        forms.put(
                "scattered getAsync", () -> window.getAsync(1, indices, result).await());
        forms.put(
                "scattered getAndAccumulateAsync",
                () -> window.getAndAccumulateAsync(1, indices, source, result, Op.SUM)
                        .await());
        if (element.operations().contains(Op.XOR)) {
            forms.put(
                    "scattered compareAndExchangeAsync",
                    () -> window.compareAndExchangeAsync(1, indices, source, source, result)
                            .await());
        }
        // One call cannot be as cheap as a single scalar one, and a loop of round trips is no measure for anything.
        if (element == Numeric.LONG && memory.equals("native") && count > 16) {
            forms.put("loop of puts", each(indices, index -> window.putLong(1, index, 0)));
            forms.put("loop of accumulates", each(indices, index -> window.accumulateLong(1, index, 0, Op.SUM)));
            if (target.kind().equals("allocated")) {
                long[] sum = {0};
                forms.put("loop of gets", each(indices, index -> sum[0] += window.getLong(1, index)));
                forms.put(
                        "loop of getAndAccumulates",
                        each(indices, index -> sum[0] += window.getAndAccumulateLong(1, index, 0, Op.SUM)));
            }
        }
        forms.forEach((call, step) -> add(
                target,
                List.of(call, element.toString(), memory, count + " at a time"),
                Long.BYTES,
                count,
                step,
                List.of()));
    }

    private static Runnable each(long[] indices, LongConsumer operation) {
        return () -> {
            for (long index : indices) {
                operation.accept(index);
            }
        };
    }

    private void awaited(Target target, String call, int bytes, int count, IntFunction<Request> start) {
        Request[] requests = new Request[count];
        burst(target, call, bytes, count, i -> {
            requests[i] = start.apply(i);
            if (i == count - 1) {
                Request.awaitAll(requests);
            }
        });
    }

    private void burst(Target target, String call, int bytes, int count, IntConsumer operation) {
        Runnable step = () -> {
            for (int i = 0; i < count; i++) {
                operation.accept(i);
            }
        };
        Cell work = call.contains("ccumulate") ? fixtures.loop(Numeric.LONG, Op.SUM, bytes) : fixtures.copy(bytes);
        add(target, List.of(call, count + " at a time"), bytes, count, step, List.of(work));
    }

    private void add(Target target, List<String> labels, long bytes, int operations, Runnable step, List<Cell> plain) {
        List<String> all = new ArrayList<>(labels);
        all.add(target.kind());
        Window window = target.window();
        Runnable flushed = () -> {
            step.run();
            window.flush(1);
        };
        cells.add(new Cell(all, bytes, operations, fixtures.atOrigin(flushed), plain));
    }

    @SuppressWarnings("CheckReturnValue") // Only the time matters.
    private static Runnable scalar(Window window, long index, Numeric element, Op op, boolean fetch) {
        return switch (element) {
            case LONG ->
                fetch
                        ? () -> window.getAndAccumulateLong(1, index, 0, op)
                        : () -> window.accumulateLong(1, index, 0, op);
            case DOUBLE ->
                fetch
                        ? () -> window.getAndAccumulateDouble(1, index, 0, op)
                        : () -> window.accumulateDouble(1, index, 0, op);
            case INT ->
                fetch ? () -> window.getAndAccumulateInt(1, index, 0, op) : () -> window.accumulateInt(1, index, 0, op);
            case FLOAT ->
                fetch
                        ? () -> window.getAndAccumulateFloat(1, index, 0, op)
                        : () -> window.accumulateFloat(1, index, 0, op);
            case SHORT, CHAR ->
                fetch
                        ? () -> window.getAndAccumulateShort(1, index, (short) 0, op)
                        : () -> window.accumulateShort(1, index, (short) 0, op);
            case BYTE ->
                fetch
                        ? () -> window.getAndAccumulateByte(1, index, (byte) 0, op)
                        : () -> window.accumulateByte(1, index, (byte) 0, op);
        };
    }
}
