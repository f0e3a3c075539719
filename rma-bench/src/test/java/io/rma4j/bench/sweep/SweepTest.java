package io.rma4j.bench.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.job.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SweepTest {
    private final Map<String, Double> costs = new HashMap<>();

    @Test
    void aCellOverTwiceItsNearestNeighbourIsFlagged() {
        List<Cell> cells =
                List.of(cell("SUM", 8, 100), cell("PRODUCT", 8, 199), cell("MIN", 8, 90), cell("MAX", 8, 190));
        assertThat(find(cells)).containsExactly("MAX, 8 B: 190 ns, 2.1 times MIN, 8 B (90 ns)");
    }

    @Test
    void aLargerCellMayCostMoreOnlyByItsPlainWork() {
        Cell small = cell("put", 64, 50, cell("copy", 64, 10));
        Cell copy = cell("copy", 4096, 110);
        assertThat(find(List.of(small, cell("put", 4096, 400, copy)))).isEmpty();
        assertThat(find(List.of(small, cell("put", 4096, 401, copy)))).hasSize(1);
    }

    @Test
    void aSmallerCellMustNotCostTwiceALargerOne() {
        Cell copy = cell("copy", 8, 1);
        assertThat(find(List.of(cell("put", 8, 500, copy), cell("put", 64, 200, copy))))
                .containsExactly("put, 8 B: 500 ns, 2.5 times put, 64 B (200 ns)");
    }

    @Test
    void onlyBulkWorkIsHeldToThreeTimesItsPlainWork() {
        Cell small = cell("get", 64, 100, cell("copy", 64, 1));
        Cell bulk = cell("put", 1 << 20, 310, cell("copy", 1 << 20, 40), cell("transfer", 1 << 20, 60));
        assertThat(find(List.of(small, bulk))).containsExactly("put, 1 MiB: 310 ns, 3.1 times the plain work (100 ns)");
    }

    @Test
    void aCellThatWasSlowOnlyAtFirstIsNotFlagged() {
        List<Cell> cells = List.of(cell("SUM", 8, 100), cell("MIN", 8, 100));
        int[] timings = {0};
        CliffFinder.Timer slowAtFirst = (cell, _) -> cell.labels().contains("MIN") && timings[0]++ < 3 ? 900 : 100;
        assertThat(new CliffFinder(cells, slowAtFirst).find()).isEmpty();
        assertThat(timings[0]).isEqualTo(4);
    }

    /** The library refuses a step whose sizes or types are wrong. Larger cells differ only in their size. */
    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void theSmallCellsOfEveryPartRunAndHaveNamesOfTheirOwn(String transport) {
        Job.inJvm(2).transport(transport).run(world -> {
            try (BareLink link = BareLink.open(world)) {
                assertThat(link.isShared()).isEqualTo(transport.equals("shm"));
                // The socket's own cells are few, and the windows' do not depend on it.
                for (SweepPart part : link.isShared() ? List.of(SweepPart.values()) : List.of(SweepPart.COLLECTIVES)) {
                    try (Fixtures fixtures = new Fixtures(world, link)) {
                        List<Cell> cells = part.cells(fixtures);
                        assertThat(cells.stream().map(Cell::name).distinct())
                                .hasSize(cells.size())
                                .isNotEmpty();
                        for (Cell cell : cells) {
                            if (cell.bytes() <= 256 && cell.operations() <= 16) {
                                cell.step().run();
                                cell.plain().forEach(plain -> plain.step().run());
                            }
                        }
                        world.barrier();
                    }
                }
            }
        });
    }

    private List<String> find(List<Cell> cells) {
        return new CliffFinder(cells, (cell, _) -> costs.get(cell.name())).find();
    }

    private Cell cell(String label, long bytes, double cost, Cell... plain) {
        Cell cell = new Cell(List.of(label), bytes, 1, () -> {}, List.of(plain));
        costs.put(cell.name(), cost);
        return cell;
    }
}
