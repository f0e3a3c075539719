package io.rma4j.bench.demo;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.rma4j.CartesianGrid;
import io.rma4j.Communicator;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One rank's part in solving a {@link Plate}: each step relaxes its tile, puts its edges next door, and fences. */
public final class Heat implements AutoCloseable {
    /** An edge of this tile, and the halo of the neighbour that it fills. The indexes are those of even steps. */
    private record Edge(int target, long from, Datatype here, long to, Datatype there, long targetCopyLength) {}

    private final Plate plate;
    private final CartesianGrid grid;
    private final Tile tile;
    private final Window window;
    private final List<Edge> edges = new ArrayList<>();
    private int steps;

    /** Collective. */
    public Heat(Communicator world, Plate plate) {
        this.plate = plate;
        this.grid = CartesianGrid.balanced(world.size(), 2);
        this.tile = Tile.of(plate, grid, world.rank());
        this.window = world.allocate(JAVA_DOUBLE, 2 * tile.copyLength());
        for (long i = 0; i < 2 * tile.copyLength(); i++) {
            window.local().setAtIndex(JAVA_DOUBLE, i, Plate.AMBIENT);
        }
        for (int neighbour : grid.neighbours(world.rank())) {
            Tile other = Tile.of(plate, grid, neighbour);
            if (!tile.isEmpty() && !other.isEmpty()) {
                edges.add(edgeTowards(neighbour, other));
            }
        }
        window.fence();
    }

    private Edge edgeTowards(int neighbour, Tile other) {
        boolean beside = other.firstRow() == tile.firstRow();
        int rows = beside ? tile.rows() : 1;
        int columns = beside ? 1 : tile.columns();
        int row = other.firstRow() > tile.firstRow() ? tile.rows() - 1 : 0;
        int column = other.firstColumn() > tile.firstColumn() ? tile.columns() - 1 : 0;
        long to = other.index(
                0, tile.firstRow() + row - other.firstRow(), tile.firstColumn() + column - other.firstColumn());
        return new Edge(
                neighbour,
                tile.index(0, row, column),
                tile.box(rows, columns),
                to,
                other.box(rows, columns),
                other.copyLength());
    }

    /** Takes one step. Collective. */
    public void step() {
        MemorySegment cells = window.local();
        for (int row = 0; row < tile.rows(); row++) {
            relaxRow(cells, tile.index(steps, row, 0), tile.index(steps + 1, row, 0));
        }
        plate.forEachHeatedCell(steps, (row, column) -> {
            if (tile.contains(row, column)) {
                long index = tile.index(steps + 1, row - tile.firstRow(), column - tile.firstColumn());
                cells.setAtIndex(JAVA_DOUBLE, index, Plate.HEATER);
            }
        });
        steps++;
        exchangeHalos();
    }

    private void relaxRow(MemorySegment cells, long from, long to) {
        long width = tile.width();
        for (long i = 0, columns = tile.columns(); i < columns; i++) {
            double value = Plate.next(
                    cells.getAtIndex(JAVA_DOUBLE, from + i),
                    cells.getAtIndex(JAVA_DOUBLE, from - width + i),
                    cells.getAtIndex(JAVA_DOUBLE, from + width + i),
                    cells.getAtIndex(JAVA_DOUBLE, from - 1 + i),
                    cells.getAtIndex(JAVA_DOUBLE, from + 1 + i));
            cells.setAtIndex(JAVA_DOUBLE, to + i, value);
        }
    }

    /** A slower neighbour still reads the other copy, so one fence a step is enough. */
    private void exchangeHalos() {
        int copy = steps % 2;
        for (Edge edge : edges) {
            MemorySegment source = window.local().asSlice((edge.from + copy * tile.copyLength()) * Double.BYTES);
            window.put(edge.target, edge.to + copy * edge.targetCopyLength, edge.there, source, edge.here);
        }
        window.fence();
    }

    /** Reads the whole field, row by row. Any rank may call it between steps, as the next step writes the other copy. */
    public double[] field() {
        double[] field = new double[plate.cells()];
        for (int rank = 0; rank < grid.size(); rank++) {
            Tile part = Tile.of(plate, grid, rank);
            if (!part.isEmpty()) {
                Datatype interior = part.interior();
                window.get(rank, part.index(steps, 0, 0), interior, MemorySegment.ofArray(field), part.within(plate));
            }
        }
        return field;
    }

    /** Reads the whole field, and throws unless every cell has the same bits as in a serial run. */
    public void check() {
        double[] field = field();
        double[] expected = plate.solveSerially(steps);
        int wrong = Arrays.mismatch(field, expected);
        if (wrong >= 0) {
            throw new IllegalStateException("cell (" + wrong / plate.columns() + ", " + wrong % plate.columns()
                    + ") is " + field[wrong] + ", but a serial run gives " + expected[wrong]);
        }
    }

    public int steps() {
        return steps;
    }

    /** Returns this rank's memory from the corner of the copy that holds its tile after a step. */
    MemorySegment cells(int step) {
        return tile.isEmpty() ? MemorySegment.NULL : window.local().asSlice(tile.index(step, 0, 0) * Double.BYTES);
    }

    /** Goes on from a step whose {@link #cells} have been filled in. Collective. */
    void resumeAfter(int step) {
        steps = step;
        exchangeHalos();
    }

    Plate plate() {
        return plate;
    }

    Tile tile() {
        return tile;
    }

    CartesianGrid grid() {
        return grid;
    }

    /** Names the transports that carry this rank's halos. */
    String transport() {
        long direct = IntStream.range(0, grid.size())
                .filter(rank -> window.mapped(rank).isPresent())
                .count();
        return direct == grid.size() ? "shm" : direct == 1 ? "tcp" : "shm and tcp";
    }

    @Override
    public void close() {
        window.close();
    }
}
