package io.rma4j.bench.sweep;

import java.util.List;

/**
 * One case of the sweep.
 *
 * @param labels its value on each axis but the size, such as the call, the operation and the kind of memory
 * @param bytes the data that one operation moves
 * @param operations how many operations a step makes; costs are given for one
 * @param step what both ranks run again and again
 * @param plain cells that together do the same work without the library: a loop or a copy, and a bare transfer
 */
record Cell(List<String> labels, long bytes, int operations, Runnable step, List<Cell> plain) {
    static Cell plain(String label, long bytes, Runnable step) {
        return new Cell(List.of(label), bytes, 1, step, List.of());
    }

    String name() {
        int unit = bytes % (1 << 20) == 0 ? 2 : bytes % (1 << 10) == 0 ? 1 : 0;
        return String.join(", ", labels) + ", " + (bytes >> (10 * unit))
                + List.of(" B", " KiB", " MiB").get(unit);
    }
}
