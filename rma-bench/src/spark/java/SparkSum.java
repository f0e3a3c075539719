import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.job.Job;
import java.io.Serializable;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.api.java.JavaRDD;
import scala.Function1;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

final class SparkSum {
    /** Spark's all-gather carries text, in the order of the partitions. */
    record SparkBootstrap(BarrierTaskContext task) implements Bootstrap {
        @Override
        public int rank() {
            return task.partitionId();
        }

        @Override
        public int size() {
            return task.numPartitions();
        }

        @Override
        public List<byte[]> allGather(byte[] mine) {
            String[] all = task.allGather(Base64.getEncoder().encodeToString(mine));
            return Stream.of(all).map(Base64.getDecoder()::decode).toList();
        }
    }

    /** Runs a rank for each partition, and returns the sum that each of them reads. */
    static List<Long> sum(JavaRDD<String> numbers) {
        var stage = (Function1<Iterator<String>, Iterator<Long>> & Serializable) partition -> Iterator.single(Job.call(
                new SparkBootstrap(BarrierTaskContext.get()),
                Map.of("rma.interrupt", "fail"),
                world -> addUp(world, partition)));
        ClassTag<Long> longs = ClassTag.apply(Long.class);
        return numbers.rdd()
                .barrier()
                .mapPartitions(stage, false, longs)
                .toJavaRDD()
                .collect();
    }

    private static long addUp(Communicator world, Iterator<String> numbers) {
        try (Window total = world.allocate(JAVA_LONG, 1)) {
            total.fence();
            while (numbers.hasNext()) {
                total.accumulateLong(0, 0, Long.parseLong(numbers.next()), Op.SUM);
            }
            total.fence();
            long sum = total.getLong(0, 0);
            total.fence();
            return sum;
        }
    }
}
