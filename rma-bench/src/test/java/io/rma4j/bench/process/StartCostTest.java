package io.rma4j.bench.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A job's start is spent on loading classes: about a millisecond for each from a jar, and several for each that the JVM
 * generates. So this holds the start time by what the smallest job loads.
 */
@EnabledOnOs(OS.LINUX)
class StartCostTest {
    /** Each of these stands for a part that takes 5 to 100 ms to load. */
    private static final List<String> NEVER = List.of(
            "^io\\.rma4j\\..*\\$\\$Lambda",
            "\\$\\$TypeSwitch",
            "\\$\\$StringConcat",
            "^java\\.lang\\.runtime\\.ObjectMethods",
            "^java\\.lang\\.ProcessHandle",
            "^java\\.net\\.JarURLConnection",
            "^java\\.util\\.Formatter",
            "^java\\.util\\.regex\\.Matcher",
            "^jdk\\.jfr\\.internal\\.",
            "^org\\.slf4j\\.",
            "^sun\\.security\\.jca\\.",
            "\\.PlatformDependent");

    /** It has no lambda of its own, and calls no other class of the tests. */
    static final class Smallest implements RankBody {
        public static void main(String[] args) {
            Job.run(new Smallest());
        }

        @Override
        public void accept(Communicator world) {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                window.fence();
                window.putLong(1 - world.rank(), 0, 7);
                window.fence();
                System.out.println(world.allReduceLong(window.local().get(JAVA_LONG, 0), Op.SUM));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"shm, netty|ucx, 175", "tcp, agrona|shm|ucx, 210"})
    void theSmallestJobLoadsNothingThatItCanDoWithout(
            String transport, String unused, int most, @TempDir Path logs, @TempDir Path store) throws Exception {
        Path inUse = fileOf(ProcessHandle.current().pid(), store);
        Path leftBehind = fileOf(Integer.MAX_VALUE, store);
        List<String> flags = List.of(
                "-cp",
                Library.classPath(Library.entries()),
                "-Drma.transport=" + transport,
                "-Drma.shm.dir=" + store,
                "-Xlog:class+load:file=" + logs.resolve("%p.log") + ":none");
        try (Child launcher = MpiLaunchersTest.Way.PMI1_BY_DESCRIPTOR.start(2, flags, Smallest.class)) {
            assertThat(launcher.success()).containsExactly("14", "14");
        }
        assertThat(inUse).exists();
        assertThat(Files.exists(leftBehind)).isEqualTo(transport.equals("tcp"));
        Pattern unwanted = Pattern.compile(String.join("|", NEVER) + "|\\.(" + unused + ")\\.");
        try (Stream<Path> files = Files.list(logs)) {
            assertThat(files.toList()).hasSize(2).allSatisfy(log -> {
                List<String> loaded = Files.readAllLines(log);
                assertThat(loaded.stream().map(line -> line.split(" ", 2)[0]).filter(unwanted.asPredicate()))
                        .isEmpty();
                assertThat(loaded.stream()
                                .filter(line -> line.contains(" source: file:"))
                                .count())
                        .as("classes from the class path")
                        .isBetween(50L, (long) most);
            });
        }
    }

    /** Makes a file like those that a rank finds in the folder when another has started a moment sooner. */
    private static Path fileOf(long pid, Path store) throws Exception {
        Method space = Class.forName("io.rma4j.transport.shm.ProcFiles").getDeclaredMethod("processSpace");
        space.setAccessible(true);
        return Files.createFile(store.resolve("rma4j-%08x-%d-%016x".formatted((int) space.invoke(null), pid, 1)));
    }
}
