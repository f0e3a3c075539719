package io.rma4j.bench.sweep;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The cells of messages and collectives, in which both ranks work. */
final class CommunicatorCells {
    private static final String NO_WINDOW = "";

    private final Fixtures fixtures;
    private final Communicator world;
    private final int other;
    private final Object[] made = new Object[1];
    private final List<Cell> cells = new ArrayList<>();

    CommunicatorCells(Fixtures fixtures) {
        this.fixtures = fixtures;
        this.world = fixtures.world;
        this.other = 1 - world.rank();
    }

    /** In each operation one message goes each way. */
    List<Cell> messages() {
        for (String memory : Fixtures.MEMORY) {
            for (long bytes : WindowCells.SIZES) {
                MemorySegment[] out = {fixtures.source(memory, Numeric.LONG, bytes)};
                MemorySegment[] in = {fixtures.result(memory, Numeric.LONG, bytes)};
                List<Cell> plain = fixtures.plain(NO_WINDOW, 2, fixtures.copy(bytes));
                Runnable both = () -> world.sendReceive(other, 0, out[0], other, 0, in[0]);
                cells.add(new Cell(List.of("sendReceive", memory), bytes, 1, both, plain));
                cells.add(new Cell(List.of("sendAsync", memory), bytes, 1, () -> exchange(out, in), plain));
                cells.add(new Cell(List.of("send and answer", memory), bytes, 1, () -> inTurn(out[0], in[0]), plain));
            }
            for (String shape : BlockPattern.SHAPES) {
                for (long bytes : WindowCells.TYPED_SIZES) {
                    typed(shape, memory, bytes);
                }
            }
        }
        for (int bytes : new int[] {8, 256}) {
            for (int count : WindowCells.BURSTS) {
                MemorySegment[] out =
                        WindowCells.slices(fixtures.source("array", Numeric.LONG, (long) count * bytes), bytes);
                MemorySegment[] in =
                        WindowCells.slices(fixtures.result("array", Numeric.LONG, (long) count * bytes), bytes);
                List<String> labels = List.of("sendAsync", count + " at a time");
                cells.add(new Cell(labels, bytes, count, () -> exchange(out, in), List.of(fixtures.copy(bytes))));
            }
        }
        return cells;
    }

    /** A collective's size is that of its largest buffer. */
    List<Cell> collectives() {
        for (String memory : Fixtures.MEMORY) {
            for (long size : WindowCells.SIZES) {
                long bytes = Math.max(size, 2 * Double.BYTES);
                List<Cell> plain = fixtures.plain(NO_WINDOW, 1, fixtures.loop(Numeric.DOUBLE, Op.SUM, bytes));
                forms(memory, bytes).forEach((call, step) -> {
                    List<Cell> work = new ArrayList<>(plain);
                    if (call.endsWith("of arrays")) {
                        work.add(Cell.plain("plain new array", bytes, () -> made[0] = new byte[(int) bytes]));
                    }
                    cells.add(new Cell(List.of(call, "SUM", "double", memory), bytes, 1, step, work));
                });
            }
        }
        for (Numeric element : Numeric.values()) {
            for (Op op : element.operations()) {
                for (long bytes : new long[] {4 << 10, 128 << 10}) {
                    if (op != Op.REPLACE && op != Op.NO_OP && (op != Op.SUM || element != Numeric.DOUBLE)) {
                        MemorySegment source = fixtures.source("array", element, bytes);
                        MemorySegment result = fixtures.result("array", element, bytes);
                        cells.add(new Cell(
                                List.of("allReduce", op.name(), element.toString(), "array"),
                                bytes,
                                1,
                                () -> world.allReduce(element.layout(), source, result, op),
                                fixtures.plain(NO_WINDOW, 1, fixtures.loop(element, op, bytes))));
                    }
                }
            }
        }
        return cells;
    }

    private Map<String, Runnable> forms(String memory, long bytes) {
        MemorySegment source = fixtures.source(memory, Numeric.DOUBLE, bytes);
        MemorySegment result = fixtures.result(memory, Numeric.DOUBLE, bytes);
        MemorySegment halfSource = source.asSlice(0, bytes / 2);
        MemorySegment halfResult = result.asSlice(0, bytes / 2);
        long[] halves = {bytes / 2, bytes / 2};
        Map<String, Runnable> forms = new LinkedHashMap<>();
        forms.put("allReduce", () -> world.allReduce(JAVA_DOUBLE, source, result, Op.SUM));
        forms.put("broadcast", () -> world.broadcast(0, source));
        forms.put("reduce", () -> world.reduce(0, JAVA_DOUBLE, source, result, Op.SUM));
        forms.put("scan", () -> world.scan(JAVA_DOUBLE, source, result, Op.SUM));
        forms.put("exclusiveScan", () -> world.exclusiveScan(JAVA_DOUBLE, source, result, Op.SUM));
        forms.put("reduceScatter", () -> world.reduceScatter(JAVA_DOUBLE, source, halfResult, Op.SUM));
        forms.put("sized reduceScatter", () -> world.reduceScatter(JAVA_DOUBLE, source, halves, halfResult, Op.SUM));
        forms.put("gather", () -> world.gather(0, halfSource, result));
        forms.put("sized gather", () -> world.gather(0, halfSource, result, halves));
        forms.put("scatter", () -> world.scatter(0, source, halfResult));
        forms.put("sized scatter", () -> world.scatter(0, source, halves, halfResult));
        forms.put("allGather", () -> world.allGather(halfSource, result));
        forms.put("sized allGather", () -> world.allGather(halfSource, result, halves));
        forms.put("allToAll", () -> world.allToAll(source, result));
        forms.put("sized allToAll", () -> world.allToAll(source, halves, result, halves));
        forms.put(
                "allReduceAsync",
                () -> world.allReduceAsync(JAVA_DOUBLE, source, result, Op.SUM).await());
        forms.put("broadcastAsync", () -> world.broadcastAsync(0, source).await());
        forms.put(
                "allGatherAsync", () -> world.allGatherAsync(halfSource, result).await());
        forms.put("allToAllAsync", () -> world.allToAllAsync(source, result).await());
        // A reducer's own speed is the user's, so this one is as fast as any could be.
        forms.put(
                "allReduce with a reducer",
                () -> world.allReduce(JAVA_DOUBLE, source, result, (left, right) -> right.copyFrom(left)));
        if (memory.equals("array") && bytes <= 1 << 20) {
            double[] whole = new double[Numeric.DOUBLE.count(bytes)];
            double[][] parts = new double[2][whole.length / 2];
            forms.put("allReduce in place", () -> world.allReduce(whole, Op.SUM));
            forms.put("allGather of arrays", () -> world.allGather(parts[0]));
            forms.put("allToAll of arrays", () -> world.allToAll(parts));
        }
        if (bytes == 2 * Double.BYTES) {
            forms.put("barrier", world::barrier);
            forms.put("barrierAsync", () -> world.barrierAsync().await());
            forms.put("allReduceLocated", () -> world.allReduceLocated(1, other, Op.MAX));
        }
        return forms;
    }

    private void typed(String shape, String memory, long bytes) {
        Datatype type = fixtures.pattern(shape, bytes).type();
        MemorySegment out = fixtures.source(memory, Numeric.LONG, bytes * BlockPattern.SPREAD);
        MemorySegment in = fixtures.result(memory, Numeric.LONG, bytes * BlockPattern.SPREAD);
        Runnable step = () -> {
            Request receive = world.receiveAsync(other, 0, in, type);
            world.send(other, 0, out, type);
            receive.await();
        };
        Cell scatter = fixtures.scatter(shape, bytes, false);
        cells.add(new Cell(
                List.of("send", shape, memory), bytes, 1, step, fixtures.plain(NO_WINDOW, 2, scatter, scatter)));
    }

    private void exchange(MemorySegment[] out, MemorySegment[] in) {
        List<Request> requests = new ArrayList<>(2 * out.length);
        for (MemorySegment into : in) {
            requests.add(world.receiveAsync(other, 0, into));
        }
        for (MemorySegment data : out) {
            requests.add(world.sendAsync(other, 0, data));
        }
        Request.awaitAll(requests);
    }

    private void inTurn(MemorySegment out, MemorySegment in) {
        if (other == 1) {
            world.send(other, 0, out);
        }
        var _ = world.receive(other, 0, in);
        if (other == 0) {
            world.send(other, 0, out);
        }
    }
}
