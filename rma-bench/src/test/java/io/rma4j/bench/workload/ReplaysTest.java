package io.rma4j.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rma4j.job.Job;
import io.rma4j.sim.Network;
import io.rma4j.sim.Report;
import io.rma4j.sim.Simulator;
import io.rma4j.workload.Operation;
import io.rma4j.workload.Replay;
import io.rma4j.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays on every transport, and in the simulator. */
class ReplaysTest {
    // Larger than any ring, socket buffer or credit, so a send that waited for its receive would stop every rank.
    @ParameterizedTest
    @ValueSource(strings = {"local", "shm", "tcp"})
    void largeSendReceivesDoNotDeadlock(String transport) {
        Replay replay = Replay.of(Workload.of("ring", 3, rank -> {
            rank.sendReceive((rank.rank() + 1) % 3, 0, 24 << 20, (rank.rank() + 2) % 3, 0);
            rank.sendReceive(rank.rank(), 0, 8 << 20, rank.rank(), 0);
            rank.allReduce(8 << 20);
            rank.delay(rank.rank());
        }));
        List<List<Double>> reached = Job.inJvm(3)
                .transport(transport)
                .timeout(Duration.ofMinutes(2))
                .call(world -> {
                    List<Double> delays = new ArrayList<>();
                    replay.run(world, delays::add);
                    return delays;
                });
        assertThat(reached).containsExactly(List.of(0.0), List.of(1.0), List.of(2.0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ref-lammps-7.json", "ref-nekbone-27.json"})
    void aPredictionChargesEveryDelayAndCarriesEveryByteToOtherRanks(String name) {
        Workload workload = WorkloadFile.load(Samples.file(name));
        Report report = Prediction.of(Simulator.of(workload.size()), Replay.of(workload), true);
        long nanos = 0;
        long bytes = 0;
        for (Operation operation : Samples.operations(workload, 1)) {
            switch (operation) {
                case Operation.Delay delay -> nanos += delay.nanoseconds();
                case Operation.Send send when send.target() != 1 -> bytes += send.bytes();
                case Operation.SendAsync send when send.target() != 1 -> bytes += send.bytes();
                default -> {}
            }
        }
        Report.Rank rank = report.ranks().get(1);
        assertThat(rank.computing()).isEqualTo(Duration.ofNanos(nanos));
        assertThat(rank.time()).isGreaterThan(rank.computing());
        assertThat(rank.bytes()).isBetween(bytes, bytes + bytes / 10);
    }

    @Test
    void aFitRecoversTheNetworkThatItsTimingsCameFrom() {
        Network truth = Network.of(Duration.ofNanos(3_100), Duration.ofNanos(2_100), 2.5e9);
        Network fitted = new Probes(2.1e-6, 7.3e-6, Probes.predict(truth, Replay.of(Probes.SWAPS), false)).fit();
        assertThat(fitted.latency()).isEqualTo(truth.latency());
        assertThat(fitted.overhead()).isEqualTo(truth.overhead());
        assertThat(fitted.bandwidth()).isCloseTo(truth.bandwidth(), withinPercentage(1));
    }
}
