package io.rma4j.bench.sweep;

import java.util.List;

/** The parts of the sweep, which can be run apart. A cell's neighbours are in its own part. */
public enum SweepPart {
    OPERATIONS,
    SCALARS,
    TRANSFERS,
    DATATYPES,
    BURSTS,
    SCATTERED,
    MESSAGES,
    COLLECTIVES;

    List<Cell> cells(Fixtures fixtures) {
        return switch (this) {
            case OPERATIONS -> new WindowCells(fixtures).operations();
            case SCALARS -> new WindowCells(fixtures).scalars();
            case TRANSFERS -> new WindowCells(fixtures).transfers();
            case DATATYPES -> new WindowCells(fixtures).datatypes();
            case BURSTS -> new WindowCells(fixtures).bursts();
            case SCATTERED -> new WindowCells(fixtures).scattered();
            case MESSAGES -> new CommunicatorCells(fixtures).messages();
            case COLLECTIVES -> new CommunicatorCells(fixtures).collectives();
        };
    }
}
