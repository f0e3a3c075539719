package io.rma4j.bench.demo;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.rma4j.CartesianGrid;
import io.rma4j.datatype.Datatype;

/**
 * One rank's rectangle of the plate. Its window holds two copies, for even and odd steps, each with a halo one cell
 * wide. With more ranks than rows or columns, the last tiles are empty.
 */
record Tile(int firstRow, int rows, int firstColumn, int columns) {
    private static final Datatype CELL = Datatype.of(JAVA_DOUBLE);

    static Tile of(Plate plate, CartesianGrid grid, int rank) {
        int[] parts = grid.dimensions();
        int[] place = grid.coordinates(rank);
        int row = start(plate.rows(), parts[0], place[0]);
        int column = start(plate.columns(), parts[1], place[1]);
        return new Tile(
                row,
                start(plate.rows(), parts[0], place[0] + 1) - row,
                column,
                start(plate.columns(), parts[1], place[1] + 1) - column);
    }

    private static int start(int cells, int parts, int part) {
        return part * (cells / parts) + Math.min(part, cells % parts);
    }

    boolean isEmpty() {
        return rows == 0 || columns == 0;
    }

    boolean contains(int plateRow, int plateColumn) {
        return plateRow >= firstRow
                && plateRow < firstRow + rows
                && plateColumn >= firstColumn
                && plateColumn < firstColumn + columns;
    }

    long width() {
        return columns + 2L;
    }

    /** Returns the number of cells in one copy, with its halo. */
    long copyLength() {
        return (rows + 2) * width();
    }

    /** Returns a cell's index in the window after {@code steps}. Rows and columns count from the tile's corner. */
    long index(int steps, int row, int column) {
        return (steps % 2) * copyLength() + (row + 1) * width() + column + 1;
    }

    /** Returns the type of a rectangle of this tile's cells, in its window. */
    Datatype box(int boxRows, int boxColumns) {
        return Datatype.vector(boxRows, boxColumns, width(), CELL);
    }

    /** Returns the type of all this tile's cells, in its window. */
    Datatype interior() {
        return box(rows, columns);
    }

    /** Returns the type of this tile within the whole plate. */
    Datatype within(Plate plate) {
        return Datatype.subarray(
                new long[] {plate.rows(), plate.columns()},
                new long[] {rows, columns},
                new long[] {firstRow, firstColumn},
                CELL);
    }
}
