package io.rma4j.bench.sweep;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * Times cells and finds the cliffs among them: a cell that costs over twice a nearest neighbour, or bulk work that costs
 * over three times its plain cells. Where a cell's plain work costs more than its neighbour's, as for a larger size, it is
 * allowed three times that difference on top.
 */
final class CliffFinder {
    static final double NEIGHBOUR_FACTOR = 2;
    static final double PLAIN_FACTOR = 3;
    static final long BULK_BYTES = 32 << 10;

    private static final long WARM_UP_NANOS = 3_000_000;
    private static final long FIRST_NANOS = 4_000_000;

    /** A flagged cell is timed again for each of these, in turns with the cells that it is compared with. */
    private static final long[] AGAIN_NANOS = {10_000_000, 30_000_000, 100_000_000, 400_000_000};

    /** When many cells are flagged, each gets less time, so that a round of them takes about this long. */
    private static final long ROUND_NANOS = 1_500_000_000;

    interface Timer {
        /** Runs a cell for about this long, and returns the nanoseconds of an operation. */
        double time(Cell cell, long nanos);
    }

    private final List<Cell> cells;
    private final Neighbours neighbours;
    private final Timer timer;
    private final Map<String, Double> best = new HashMap<>();

    CliffFinder(List<Cell> cells, Timer timer) {
        this.cells = cells;
        this.neighbours = new Neighbours(cells);
        this.timer = timer;
    }

    /** Runs each cell briefly. */
    void warmUp() {
        withPlain(cells).forEach(cell -> timer.time(cell, WARM_UP_NANOS));
    }

    /** Returns a line for each cell that is flagged in its first timing and in all later ones. */
    List<String> find() {
        List<Cell> all = withPlain(cells);
        all.forEach(cell -> best.put(cell.name(), timer.time(cell, FIRST_NANOS)));
        List<Cell> flagged = cells.stream().filter(this::isFlagged).toList();
        Map<Cell, String> lines = new LinkedHashMap<>();
        for (long longest : AGAIN_NANOS) {
            long nanos = Math.clamp(ROUND_NANOS / (2L * flagged.size() + 1), FIRST_NANOS, longest);
            lines.clear();
            for (Cell cell : flagged) {
                timeAgain(cell, nanos).ifPresent(line -> lines.put(cell, line));
            }
            flagged = List.copyOf(lines.keySet());
        }
        return List.copyOf(lines.values());
    }

    /** Returns a line with a cell's least cost so far, and that of its plain work. */
    String describe(Cell cell) {
        String plain = cell.plain().isEmpty() ? "" : " (plain " + nanos(plain(cell, this::best)) + ")";
        return cell.name() + ": " + nanos(best(cell)) + plain;
    }

    /** Judges by the new times alone, as the machine may be faster or slower than when the others were taken. */
    private Optional<String> timeAgain(Cell cell, long nanos) {
        Map<String, Double> fresh = new HashMap<>();
        ToDoubleFunction<Cell> now = timed -> fresh.computeIfAbsent(timed.name(), _ -> timer.time(timed, nanos));
        List<Cell> suspects = neighbours.of(cell).stream()
                .filter(neighbour -> exceeds(cell, neighbour, this::best))
                .toList();
        boolean abovePlain = exceedsPlain(cell, this::best);
        Optional<String> line = suspects.stream()
                .filter(neighbour -> exceeds(cell, neighbour, now))
                .findFirst()
                .map(neighbour -> line(cell, now.applyAsDouble(cell), neighbour.name(), now.applyAsDouble(neighbour)));
        if (line.isEmpty() && abovePlain && exceedsPlain(cell, now)) {
            line = Optional.of(line(cell, now.applyAsDouble(cell), "the plain work", plain(cell, now)));
        }
        fresh.forEach((name, time) -> best.merge(name, time, Math::min));
        return line;
    }

    private boolean isFlagged(Cell cell) {
        return exceedsPlain(cell, this::best)
                || neighbours.of(cell).stream().anyMatch(neighbour -> exceeds(cell, neighbour, this::best));
    }

    private static boolean exceeds(Cell cell, Cell neighbour, ToDoubleFunction<Cell> cost) {
        double excess = cost.applyAsDouble(cell) - NEIGHBOUR_FACTOR * cost.applyAsDouble(neighbour);
        return excess > 0 && excess > PLAIN_FACTOR * (plain(cell, cost) - plain(neighbour, cost));
    }

    private static boolean exceedsPlain(Cell cell, ToDoubleFunction<Cell> cost) {
        return cell.bytes() >= BULK_BYTES
                && !cell.plain().isEmpty()
                && cost.applyAsDouble(cell) > PLAIN_FACTOR * plain(cell, cost);
    }

    private static double plain(Cell cell, ToDoubleFunction<Cell> cost) {
        return cell.plain().stream().mapToDouble(cost).sum();
    }

    private double best(Cell cell) {
        return best.getOrDefault(cell.name(), Double.NaN);
    }

    private static List<Cell> withPlain(List<Cell> cells) {
        Map<String, Cell> byName = new LinkedHashMap<>();
        for (Cell cell : cells) {
            cell.plain().forEach(plain -> byName.putIfAbsent(plain.name(), plain));
            byName.put(cell.name(), cell);
        }
        return new ArrayList<>(byName.values());
    }

    private static String line(Cell cell, double cost, String other, double otherCost) {
        return String.format(
                Locale.ROOT,
                "%s: %s, %.1f times %s (%s)",
                cell.name(),
                nanos(cost),
                cost / otherCost,
                other,
                nanos(otherCost));
    }

    private static String nanos(double time) {
        return String.format(Locale.ROOT, "%,.0f ns", time);
    }
}
