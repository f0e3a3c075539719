package io.rma4j.bench.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.job.Job;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CollectiveFormsTest {
    @Test
    void everyFormGetsARowWithTwoTimesAndTheirRatio() {
        List<String> lines = Job.inJvm(3)
                .call(world -> CollectiveForms.measure(world, Duration.ZERO))
                .getFirst();
        assertThat(lines.subList(1, lines.size()))
                .hasSize(9)
                .allMatch(line -> line.matches("all.*( +\\d+\\.\\d\\d){3}"));
    }
}
