package io.rma4j.bench.examples;

import io.rma4j.RankBody;
import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each example throws unless its result is right. */
@ParameterizedClass
@CsvSource({"local, 1", "local, 7", "shm, 2", "tcp, 3", "auto, 4"})
class ExamplesTest {
    @Parameter(0)
    String transport;

    @Parameter(1)
    int ranks;

    static List<RankBody> examples() {
        return List.of(
                new Transpose(53),
                new Transpose(2),
                new HashTable(200),
                new QueueLock(50),
                new LinkedList(30),
                new BreadthFirst(9, 3),
                new BreadthFirstBucketed(9, 3),
                new KmerCount(600),
                new KmerCountBucketed(600),
                new ConjugateGradient(40));
    }

    @ParameterizedTest
    @MethodSource("examples")
    void theExampleFindsItsResultRight(RankBody example) {
        InJvm job = Job.inJvm(ranks).transport(transport).timeout(Duration.ofSeconds(90));
        (transport.equals("auto") ? job.set("rma.host", "a,a,b") : job).run(example);
    }
}
