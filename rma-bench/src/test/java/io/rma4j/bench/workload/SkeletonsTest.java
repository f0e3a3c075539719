package io.rma4j.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.workload.Operation;
import io.rma4j.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SkeletonsTest {
    @TempDir
    Path folder;

    @Test
    void everyReferenceRowIsReproduced() throws IOException {
        List<String> expected = Files.readAllLines(Samples.file("reference.csv"));
        List<String> actual = new ArrayList<>(List.of(Tables.TOTALS_HEADER));
        expected.stream()
                .skip(1)
                .map(row -> row.substring(0, row.indexOf(',')))
                .distinct()
                .forEach(name -> actual.addAll(Tables.totals(name, WorkloadFile.load(Samples.file(name)))));
        assertThat(actual).hasSize(19).isEqualTo(expected);
    }

    @Test
    void eightRanksCutOneReplicaInTwoAlongEachAxis() {
        Domain domain = Domain.of(8, 1, 1, 1);
        List<Axis> axes = List.of(domain.x(), domain.y(), domain.z());
        assertThat(axes).extracting(Axis::ranks).containsExactly(2, 2, 2);
        assertThat(axes).extracting(Axis::points).containsExactly(25, 32, 32);
    }

    // The original aborts on uneven transposes (12, 24), thin ranks (41) and ghost planes deeper than a rank (13).
    @ParameterizedTest
    @ValueSource(ints = {1, 3, 12, 13, 24, 41, 100})
    void everyLammpsMessageHasItsReceiveAtAnyRankCount(int size) throws IOException {
        Workload workload =
                Samples.load(folder, Samples.json(size, "'app':'lammps','cpu_freq':1e9,'num_time_steps':11"));
        Map<List<Integer>, Integer> unmatched = new HashMap<>();
        for (int rank = 0; rank < size; rank++) {
            for (Operation operation : Samples.operations(workload, rank)) {
                switch (operation) {
                    case Operation.Send s -> unmatched.merge(List.of(s.source(), s.target(), s.tag()), 1, Integer::sum);
                    case Operation.SendAsync s ->
                        unmatched.merge(List.of(s.source(), s.target(), s.tag()), 1, Integer::sum);
                    case Operation.Receive r ->
                        unmatched.merge(List.of(r.source(), r.target(), r.tag()), -1, Integer::sum);
                    case Operation.ReceiveAsync r ->
                        unmatched.merge(List.of(r.source(), r.target(), r.tag()), -1, Integer::sum);
                    default -> {}
                }
            }
        }
        assertThat(unmatched.values()).containsOnly(0);
    }

    @Test
    void aTransposeGoesRoundThePeersFromTheNextRank() {
        Fft.Transpose yToZ = new Fft(Domain.of(16, 1, 1, 1)).transposes(6).get(2);
        // Rank 6 has x part 2 of 4 (6 of 25 points), and trades 8 by 8 points of y and z with the others that have it.
        assertThat(yToZ.targets())
                .containsExactly(new Layout.Share(10, 384), new Layout.Share(14, 384), new Layout.Share(2, 384));
    }

    @Test
    void aLammpsStepOpensWithReductionsAndThenSwapsDownTheXAxis() {
        List<String> rows = Samples.operations(WorkloadFile.load(Samples.file("ref-lammps-64.json")), 0).stream()
                .map(Tables::operation)
                .toList();
        // 64 ranks form a 4 x 4 x 4 grid, so the neighbours along x are 16 and 48; the slab is 12 x 19.25 x 18.18.
        assertThat(rows.get(1)).isEqualTo("send,0,1,1235,48,,");
        assertThat(rows.subList(26, 29)).containsExactly("ireceive,16,0,0,0,0,", "send,0,48,0,10449,,", "wait,,,,,0,");
    }

    @Test
    void nekboneVisitsItsNeighboursInOrderAndWaitsOnlyForReceives() {
        List<Operation> centre = Samples.operations(WorkloadFile.load(Samples.file("ref-nekbone-27.json")), 13);
        assertThat(centre.subList(26, 52))
                .extracting(send -> ((Operation.SendAsync) send).target())
                .containsExactly(
                        14, 12, 16, 10, 22, 4, 8, 2, 0, 6, 26, 20, 18, 24, 1, 7, 19, 25, 5, 23, 21, 3, 9, 15, 11, 17);
        assertThat(centre.get(26)).isEqualTo(new Operation.SendAsync(13, 14, 1, 8 * 25 * 17, 26));
        assertThat(centre.get(52))
                .isEqualTo(new Operation.WaitAll(
                        IntStream.range(0, 26).mapToObj(i -> (long) i).toList()));
    }
}
