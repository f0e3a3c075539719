package io.rma4j.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.job.Job;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An array of floating-point numbers that is summed as another type gives nonsense, and so a warning. */
class MisreadArraysTest {
    private static List<String> warnings(RankBody body) {
        var log = new ByteArrayOutputStream();
        PrintStream original = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            Job.inJvm(2).run(body);
        } finally {
            System.setErr(original);
        }
        return log.toString(UTF_8).lines().filter(line -> line.contains("WARN")).toList();
    }

    @Test
    void eachRankIsWarnedOnceAndGetsTheSameResult() {
        List<String> warnings = warnings(world -> {
            for (int count = 1; count <= 3; count++) {
                double[] values = new double[count];
                values[0] = 1.5;
                MemorySegment data = MemorySegment.ofArray(values);
                world.allReduce(JAVA_LONG, data, data, Op.SUM);
                assertThat(data.get(JAVA_LONG, 0)).isEqualTo(2 * Double.doubleToLongBits(1.5));
            }
        });
        assertThat(warnings).hasSize(2).allMatch(line -> line.contains("SUM of longs") && line.contains("double[]"));
    }

    @Test
    void usesThatMayBeMeantGiveNoWarning() {
        List<String> warnings = warnings(world -> {
            MemorySegment reals = MemorySegment.ofArray(new double[2]);
            MemorySegment storage = MemorySegment.ofArray(new long[2]);
            world.allReduce(JAVA_DOUBLE, reals, reals, Op.SUM);
            world.allReduce(JAVA_LONG, reals, reals, Op.XOR);
            world.allReduce(JAVA_DOUBLE, storage, storage, Op.SUM);
        });
        assertThat(warnings).isEmpty();
    }
}
