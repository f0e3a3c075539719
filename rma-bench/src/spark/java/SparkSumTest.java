import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the manual's example in a real Spark, in local mode: {@code ./rma test -Pspark -Dtest=SparkSumTest}. */
@Timeout(120)
class SparkSumTest {
    private static final CountDownLatch STALLED = new CountDownLatch(1);
    private static JavaSparkContext spark;

    @BeforeAll
    static void startSpark() {
        spark = new JavaSparkContext(new SparkConf()
                .setMaster("local[2]")
                .setAppName("rma4j")
                .set("spark.ui.enabled", "false")
                .set("spark.driver.host", "127.0.0.1"));
    }

    @AfterAll
    static void stopSpark() {
        spark.close();
    }

    /** A barrier stage needs both of the two slots, so it can run only if no earlier task hangs. */
    @AfterEach
    void sparkIsLeftAbleToRunTheNextJob() throws InterruptedException {
        assertThat(SparkSum.sum(twoPartitions("1", "2", "30", "400"))).containsExactly(433L, 433L);
        while (Thread.getAllStackTraces().keySet().stream()
                .anyMatch(left -> left.getName().startsWith("rma"))) {
            Thread.sleep(20);
        }
    }

    private static JavaRDD<String> twoPartitions(String... numbers) {
        return spark.parallelize(List.of(numbers), 2);
    }

    /** Reading the text "stall" blocks a rank outside the library, until Spark interrupts it. */
    private static String read(String text, CountDownLatch stalled) throws InterruptedException {
        if (text.equals("stall")) {
            stalled.countDown();
            new CountDownLatch(1).await();
        }
        return text;
    }

    @Test
    void whatOneRankThrowsFailsTheStageWhileTheOtherIsInAFence() {
        assertThatThrownBy(() -> SparkSum.sum(twoPartitions("1", "2", "3", "oops")))
                .isInstanceOf(SparkException.class)
                .hasMessageContainingAll("rank 1", "NumberFormatException", "oops");
    }

    @Test
    void whatOneRankThrowsFailsTheStageWhileTheOtherWaitsOutsideTheLibrary() {
        spark.setJobGroup("outside", "rank 0 waits", true);
        JavaRDD<String> numbers = twoPartitions("stall", "oops").map(text -> read(text, new CountDownLatch(1)));
        assertThatThrownBy(() -> SparkSum.sum(numbers))
                .isInstanceOf(SparkException.class)
                .hasMessageContainingAll("rank 1", "NumberFormatException", "oops");
    }

    @Test
    void cancellingTheSparkJobEndsItsRanks() throws InterruptedException {
        FutureTask<List<Long>> job = new FutureTask<>(() -> {
            spark.setJobGroup("cancelled", "rank 1 waits", true);
            return SparkSum.sum(twoPartitions("1", "stall").map(text -> read(text, STALLED)));
        });
        Thread.ofPlatform().start(job);
        STALLED.await();
        spark.cancelJobGroup("cancelled");
        assertThatThrownBy(job::get).hasCauseInstanceOf(SparkException.class).hasMessageContaining("cancelled");
    }
}
