package io.rma4j.bench.demo;

import java.util.Arrays;

/**
 * The problem: a plate with cold edges, over which heaters circle. The field depends on the step alone, never on how
 * the plate is divided.
 */
public record Plate(int rows, int columns) {
    static final double AMBIENT = 20;
    static final double HEATER = 1_000;

    private static final int MAX_CELLS = 1 << 26;
    private static final int HEATERS = 3;
    private static final double STEPS_PER_TURN = 5_000;
    private static final double CONDUCTION = 0.2;
    private static final double COOLING = 0.0006;

    /** Takes the position of a cell. */
    @FunctionalInterface
    interface CellConsumer {
        void accept(int row, int column);
    }

    public Plate {
        if (!isPossible(rows, columns)) {
            throw new IllegalArgumentException(
                    "a plate has 1 to " + MAX_CELLS + " cells, but got " + rows + " x " + columns);
        }
    }

    static boolean isPossible(int rows, int columns) {
        return rows > 0 && columns > 0 && (long) rows * columns <= MAX_CELLS;
    }

    public int cells() {
        return rows * columns;
    }

    /** The stencil. Both runs call it, so that they round alike. */
    static double next(double centre, double north, double south, double west, double east) {
        return centre * (1 - 4 * CONDUCTION - COOLING) + CONDUCTION * (north + south + west + east) + COOLING * AMBIENT;
    }

    /** Visits the cells that lie under a heater at the end of a step. */
    void forEachHeatedCell(int step, CellConsumer consumer) {
        int radius = Math.min(rows, columns) / 20;
        for (int heater = 0; heater < HEATERS; heater++) {
            double angle = 2 * Math.PI * (step / STEPS_PER_TURN + (double) heater / HEATERS);
            int row = (int) (rows * (0.5 + 0.3 * StrictMath.sin(2 * angle)));
            int column = (int) (columns * (0.5 + 0.38 * StrictMath.cos(angle)));
            for (int down = -radius; down <= radius; down++) {
                int reach = (int) Math.sqrt(radius * radius - down * down);
                for (int right = -reach; right <= reach; right++) {
                    consumer.accept(row + down, column + right);
                }
            }
        }
    }

    /** Returns the field after some steps, row by row, worked out by one thread without the library. */
    public double[] solveSerially(int steps) {
        double[][] now = new double[rows + 2][columns + 2];
        double[][] then = new double[rows + 2][columns + 2];
        for (int row = 0; row < rows + 2; row++) {
            Arrays.fill(now[row], AMBIENT);
            Arrays.fill(then[row], AMBIENT);
        }
        for (int step = 0; step < steps; step++) {
            double[][] done = then;
            for (int row = 1; row <= rows; row++) {
                relax(now[row - 1], now[row], now[row + 1], done[row]);
            }
            forEachHeatedCell(step, (row, column) -> done[row + 1][column + 1] = HEATER);
            then = now;
            now = done;
        }
        double[] field = new double[cells()];
        for (int row = 0; row < rows; row++) {
            System.arraycopy(now[row + 1], 1, field, row * columns, columns);
        }
        return field;
    }

    private static void relax(double[] above, double[] row, double[] below, double[] into) {
        for (int i = 1; i < row.length - 1; i++) {
            into[i] = next(row[i], above[i], below[i], row[i - 1], row[i + 1]);
        }
    }
}
