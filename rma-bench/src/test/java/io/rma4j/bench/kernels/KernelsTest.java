package io.rma4j.bench.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A kernel throws unless its result is right. */
class KernelsTest {
    @ParameterizedTest
    @CsvSource({"local, 1", "shm, 4", "tcp, 3"})
    void eachKernelVerifiesItsResultAndStatesARate(String transport, int ranks) {
        InJvm job = Job.inJvm(ranks).transport(transport).timeout(Duration.ofSeconds(90));
        assertThat(job.call(new RandomAccess(10)::run).getFirst()).contains("GUPS");
        assertThat(job.call(new Stencil(37, 12)::run).getFirst()).contains("MFLOP/s");
        assertThat(job.call(new BlockTranspose(50, 4)::run).getFirst()).contains("MB/s");
        assertThat(job.call(new Histogram(500)::run).getFirst()).contains("by mailbox");
    }
}
