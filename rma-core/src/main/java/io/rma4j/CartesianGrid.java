package io.rma4j;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Ranks laid out in a grid, in row-major order: the last coordinate varies fastest.
 *
 * <pre>{@code
 * CartesianGrid grid = CartesianGrid.balanced(world.size(), 2).periodic(true, false);
 * OptionalInt east = grid.neighbour(world.rank(), 1, +1);
 * Communicator row = world.split(grid.coordinates(world.rank())[0], 0);
 * }</pre>
 *
 * <p>A grid is an immutable value, safe for any thread. No method communicates. Each throws {@link
 * IllegalArgumentException} for a rank or an axis that the grid does not have.
 */
public final class CartesianGrid {
    private static final int MAX_AXES = 64;

    private final int[] dimensions;
    private final boolean[] periodic;
    private final int size;

    private CartesianGrid(int[] dimensions, boolean[] periodic, int size) {
        this.dimensions = dimensions;
        this.periodic = periodic;
        this.size = size;
    }

    /**
     * Returns a grid with the given number of ranks along each axis. No axis is periodic.
     *
     * @throws IllegalArgumentException unless there are 1 to 64 positive dimensions whose product fits an {@code int}
     */
    public static CartesianGrid of(int... dimensions) {
        int[] copy = dimensions.clone();
        checkAxes(copy.length);
        long size = 1;
        for (int dimension : copy) {
            size *= dimension;
            if (dimension < 1 || size > Integer.MAX_VALUE) {
                throw new IllegalArgumentException(
                        "a grid needs positive dimensions and under 2^31 ranks, but got " + Arrays.toString(copy));
            }
        }
        return new CartesianGrid(copy, new boolean[copy.length], (int) size);
    }

    /**
     * Returns a grid of {@code ranks} whose dimensions are as even as possible, largest first: the first is as small as
     * it can be, then the second, and so on. No axis is periodic.
     *
     * @throws IllegalArgumentException unless there is a rank, and 1 to 64 axes
     */
    public static CartesianGrid balanced(int ranks, int axes) {
        checkAxes(axes);
        if (ranks < 1) {
            throw new IllegalArgumentException("a grid needs at least one rank, but got " + ranks);
        }
        int[] dimensions = new int[axes];
        factor(ranks, ranks, divisors(ranks), dimensions, 0);
        return of(dimensions);
    }

    /** Fills the dimensions from {@code axis} on with factors of {@code rest}, none above {@code most}, if it can. */
    private static boolean factor(int rest, int most, List<Integer> divisors, int[] dimensions, int axis) {
        if (axis == dimensions.length) {
            return rest == 1;
        }
        for (int divisor : divisors) {
            if (divisor > most) {
                break;
            }
            if (rest % divisor == 0 && Math.pow(divisor, dimensions.length - axis) >= rest) {
                dimensions[axis] = divisor;
                if (factor(rest / divisor, divisor, divisors, dimensions, axis + 1)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static List<Integer> divisors(int number) {
        var divisors = new ArrayList<Integer>();
        for (int small = 1; small <= number / small; small++) {
            if (number % small == 0) {
                divisors.add(small);
                divisors.add(number / small);
            }
        }
        return divisors.stream().distinct().sorted().toList();
    }

    /**
     * Returns a grid of the same shape, in which each axis whose flag is set wraps around.
     *
     * @throws IllegalArgumentException unless there is one flag for each axis
     */
    public CartesianGrid periodic(boolean... wraps) {
        checkOnePerAxis("flags", wraps.length);
        return new CartesianGrid(dimensions, wraps.clone(), size);
    }

    /** Returns the number of ranks. */
    public int size() {
        return size;
    }

    /** Returns the number of ranks along each axis, in a new array. */
    public int[] dimensions() {
        return dimensions.clone();
    }

    /** Returns whether an axis wraps around. */
    public boolean isPeriodic(int axis) {
        checkBelow("axis", axis, dimensions.length);
        return periodic[axis];
    }

    /** Returns a rank's position along each axis, in a new array. */
    public int[] coordinates(int rank) {
        checkBelow("rank", rank, size);
        int[] coordinates = new int[dimensions.length];
        for (int axis = dimensions.length - 1, rest = rank; axis >= 0; rest /= dimensions[axis--]) {
            coordinates[axis] = rest % dimensions[axis];
        }
        return coordinates;
    }

    /**
     * Returns the rank at a position. A coordinate on a periodic axis wraps around.
     *
     * @throws IllegalArgumentException if the position lies outside the grid, or lacks one coordinate for each axis
     */
    public int rank(int... coordinates) {
        checkOnePerAxis("coordinates", coordinates.length);
        int rank = 0;
        for (int axis = 0; axis < dimensions.length; axis++) {
            int coordinate = periodic[axis] ? Math.floorMod(coordinates[axis], dimensions[axis]) : coordinates[axis];
            checkBelow("coordinate", coordinate, dimensions[axis]);
            rank = rank * dimensions[axis] + coordinate;
        }
        return rank;
    }

    /** Returns the rank that lies {@code steps} along an axis from {@code rank}, or nothing beyond an edge. */
    public OptionalInt neighbour(int rank, int axis, int steps) {
        int[] coordinates = coordinates(rank);
        boolean wraps = isPeriodic(axis);
        long moved = (long) coordinates[axis] + steps;
        if (!wraps && (moved < 0 || moved >= dimensions[axis])) {
            return OptionalInt.empty();
        }
        coordinates[axis] = Math.floorMod(moved, dimensions[axis]);
        return OptionalInt.of(rank(coordinates));
    }

    /**
     * Returns the ranks one step away along any axis, ascending and each once, as {@link Window#post} and {@link
     * Window#start} take them. On a periodic axis of one rank, a rank is its own neighbour.
     */
    public int[] neighbours(int rank) {
        return IntStream.range(0, 2 * dimensions.length)
                .flatMap(side -> neighbour(rank, side / 2, side % 2 == 0 ? -1 : 1).stream())
                .distinct()
                .sorted()
                .toArray();
    }

    private static void checkAxes(int axes) {
        if (axes < 1 || axes > MAX_AXES) {
            throw new IllegalArgumentException("a grid has 1 to " + MAX_AXES + " axes, but got " + axes);
        }
    }

    private void checkOnePerAxis(String what, int count) {
        if (count != dimensions.length) {
            throw new IllegalArgumentException(
                    "the grid " + this + " takes " + dimensions.length + " " + what + ", but got " + count);
        }
    }

    private void checkBelow(String what, int value, int bound) {
        if (value < 0 || value >= bound) {
            throw new IllegalArgumentException(
                    what + " " + value + " is outside [0, " + bound + ") in the grid " + this);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CartesianGrid grid
                && Arrays.equals(dimensions, grid.dimensions)
                && Arrays.equals(periodic, grid.periodic);
    }

    @Override
    public int hashCode() {
        return Objects.hash(Arrays.hashCode(dimensions), Arrays.hashCode(periodic));
    }

    /** Returns the shape, such as {@code 4 (periodic) x 3}. */
    @Override
    public String toString() {
        var text = new StringJoiner(" x ");
        for (int axis = 0; axis < dimensions.length; axis++) {
            text.add(dimensions[axis] + (periodic[axis] ? " (periodic)" : ""));
        }
        return text.toString();
    }
}
