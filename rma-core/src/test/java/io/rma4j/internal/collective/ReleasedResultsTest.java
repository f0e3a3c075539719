package io.rma4j.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.job.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Floating-point results depend on the order of combining, and users rely on them to the last bit. The checksums here
 * were recorded by running {@link #checksum} on release 8d6929d.
 */
class ReleasedResultsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a,a | 459585949
            a,a,a | 412830524
            a,a,a,a | 1942249490
            a,a,a,a,a | 1936887691
            a,a,a,a,a,a | 1040027320
            a,a,a,a,a,a,a | 1281430624
            a,a,a,a,a,a,a,a,a,a,a | 1696401237
            a,a,b | -2033846864
            a,b,a,b,a | 916509876
            a,b,b,c,a,c,b | -753506897
            """)
    void reductionsGiveTheBitsThatTheReleaseGave(String hosts, int expected) {
        assertThat(checksum(hosts)).isEqualTo(expected);
    }

    /** Runs one rank on each of the hosts named, and sums up the results of all. */
    static int checksum(String hosts) {
        return Job.inJvm(hosts.split(",").length)
                .set("rma.host", hosts)
                .timeout(Duration.ofMinutes(1))
                .call(ReleasedResultsTest::reduceInEveryWay)
                .hashCode();
    }

    private static long reduceInEveryWay(Communicator world) {
        CRC32 results = new CRC32();
        Random random = new Random(world.rank());
        // One element is reduced often enough that the later calls go through shared memory.
        for (int count : new int[] {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 9, 256, 257, 1027, 9001}) {
            MemorySegment terms = Arena.ofAuto().allocate(JAVA_DOUBLE, count);
            MemorySegment factors = Arena.ofAuto().allocate(JAVA_FLOAT, count);
            for (int i = 0; i < count; i++) {
                terms.setAtIndex(JAVA_DOUBLE, i, Math.scalb(random.nextDouble() - 0.5, random.nextInt(20)));
                factors.setAtIndex(JAVA_FLOAT, i, random.nextFloat() + 0.5f);
            }
            reduce(world, JAVA_DOUBLE, terms, Op.SUM, results);
            reduce(world, JAVA_FLOAT, factors, Op.PRODUCT, results);
        }
        return results.getValue();
    }

    private static void reduce(Communicator world, ValueLayout element, MemorySegment source, Op op, CRC32 results) {
        MemorySegment result = Arena.ofAuto().allocate(source.byteSize());
        world.allReduce(element, source, result, op);
        results.update(result.toArray(JAVA_BYTE));
        for (int root = 0; root < world.size(); root += 2) {
            world.reduce(root, element, source, result, op);
            results.update(result.toArray(JAVA_BYTE));
        }
        world.scan(element, source, result, op);
        results.update(result.toArray(JAVA_BYTE));
        world.exclusiveScan(element, source, result, op);
        results.update(result.toArray(JAVA_BYTE));
        long part = source.byteSize() / world.size() & -element.byteSize();
        world.reduceScatter(element, source.asSlice(0, part * world.size()), result.asSlice(0, part), op);
        results.update(result.toArray(JAVA_BYTE));
    }
}
