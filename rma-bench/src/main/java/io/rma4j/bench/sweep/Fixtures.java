package io.rma4j.bench.sweep;

import io.rma4j.Communicator;
import io.rma4j.DynamicWindow;
import io.rma4j.Op;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The buffers, windows and plain cells of one part of the sweep, each made when first asked for. Both ranks must ask for
 * the same ones in the same order. All data is zero, as no loop's speed depends on its values.
 */
final class Fixtures implements AutoCloseable {
    static final List<String> MEMORY = List.of("native", "array", "unaligned");
    static final long LARGEST = 16 << 20;

    /** A window in an open epoch, whose memory at rank 1 begins at an index. */
    record Target(String kind, Window window, long index) {}

    final Communicator world;

    private final BareLink link;
    private final Arena arena = Arena.ofShared();
    private final Map<String, MemorySegment> buffers = new HashMap<>();
    private final Map<String, Target> targets = new LinkedHashMap<>();
    private final Map<String, BlockPattern> patterns = new HashMap<>();

    Fixtures(Communicator world, BareLink link) {
        this.world = world;
        this.link = link;
    }

    /** Returns the most bytes that buffers and windows of an element hold. */
    static long capacity(Numeric element) {
        return element == Numeric.LONG || element == Numeric.DOUBLE ? LARGEST : 1 << 20;
    }

    /** Returns the kinds of window that take different paths: all but an allocated one on TCP, which is as if exposed. */
    List<String> windowKinds() {
        List<String> kinds = List.of("allocated", "exposed", "exposed array", "dynamic");
        return link.isShared() ? kinds : kinds.subList(1, kinds.size());
    }

    MemorySegment source(String memory, Numeric element, long bytes) {
        return buffer("source", memory, element).asSlice(0, bytes);
    }

    MemorySegment result(String memory, Numeric element, long bytes) {
        return buffer("result", memory, element).asSlice(0, bytes);
    }

    Target target(String kind, Numeric element) {
        return targets.computeIfAbsent(kind + element, _ -> open(kind, element));
    }

    BlockPattern pattern(String shape, long bytes) {
        return patterns.computeIfAbsent(shape + bytes, _ -> BlockPattern.of(shape, bytes));
    }

    /** Returns a step that only rank 0 takes. Rank 1 goes on to wait in a collective. */
    Runnable atOrigin(Runnable step) {
        return world.rank() == 0 ? step : () -> {};
    }

    Cell copy(long bytes) {
        Object from = array("source", Numeric.LONG);
        Object to = array("result", Numeric.LONG);
        return Cell.plain(
                "plain copy", bytes, atOrigin(() -> System.arraycopy(from, 0, to, 0, Numeric.LONG.count(bytes))));
    }

    Cell loop(Numeric element, Op op, long bytes) {
        Op plain = PlainLoops.standIn(op);
        Runnable loop =
                PlainLoops.combining(plain, array("result", element), array("source", element), element.count(bytes));
        return Cell.plain("plain " + plain + " of " + element, bytes, atOrigin(loop));
    }

    Cell scatter(String shape, long bytes, boolean add) {
        BlockPattern pattern = pattern(shape, bytes);
        long[] packed = (long[]) array("source", Numeric.LONG);
        long[] spread = (long[]) array("result", Numeric.LONG);
        return Cell.plain(
                (add ? "plain adding to " : "plain scattering to ") + shape,
                bytes,
                atOrigin(() -> PlainLoops.scatter(packed, spread, pattern.offsets(), pattern.lengths(), add)));
    }

    /** Returns plain work, with bare transfers between the ranks unless the window is mapped. */
    List<Cell> plain(String windowKind, int transfers, Cell... work) {
        List<Cell> plain = new ArrayList<>(List.of(work));
        long bytes = work[0].bytes();
        for (int i = 0; i < transfers && !windowKind.equals("allocated"); i++) {
            MemorySegment data = source("native", Numeric.LONG, bytes);
            plain.add(Cell.plain("bare transfer", bytes, () -> link.transfer(data)));
        }
        return plain;
    }

    @Override
    public void close() {
        for (Target target : targets.values()) {
            target.window().unlockAll();
            target.window().free();
        }
        arena.close();
    }

    private Object array(String role, Numeric element) {
        return buffer(role, "array", element).heapBase().orElseThrow();
    }

    private MemorySegment buffer(String role, String memory, Numeric element) {
        if (memory.startsWith("array")) {
            return buffers.computeIfAbsent(role + element, _ -> element.newArray(capacity(element)));
        }
        MemorySegment whole = buffers.computeIfAbsent(role, _ -> arena.allocate(LARGEST + 1, 4096));
        return whole.asSlice(memory.equals("unaligned") ? 1 : 0);
    }

    private Target open(String kind, Numeric element) {
        long bytes = world.rank() == 0 ? Long.BYTES : capacity(element);
        Target target = switch (kind) {
            case "allocated" -> new Target(kind, world.allocate(element.layout(), element.count(bytes)), 0);
            case "exposed" -> new Target(kind, world.expose(element.layout(), arena.allocate(bytes, 4096)), 0);
            case "exposed array" -> new Target(kind, world.expose(element.layout(), element.newArray(bytes)), 0);
            default -> {
                DynamicWindow window = world.dynamicWindow(element.layout());
                long index = window.attach(arena.allocate(bytes, 4096));
                yield new Target(kind, window, world.allReduceLong(world.rank() * index, Op.SUM));
            }
        };
        target.window().lockAll();
        return target;
    }
}
