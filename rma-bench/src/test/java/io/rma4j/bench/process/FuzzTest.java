package io.rma4j.bench.process;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs Jazzer on every test class of every module whose name ends in {@code Fuzzer}: a fixed number of inputs from a
 * fixed seed, or with {@code -Dfuzz.seconds=N} for that long from a random one. Findings are saved in target/fuzz.
 */
class FuzzTest {
    private static final int RUNS = Boolean.getBoolean("full") ? 20_000 : 3_000;
    private static final List<String> MODULES =
            List.of("rma-core", "rma-transport-shm", "rma-transport-netty", "rma-bench");

    /** Jazzer reads every class that its JVM can see, twice, which takes longer than the runs. So it sees few. */
    private static final String JDK_MODULES =
            "java.base,java.instrument,java.logging,java.management,jdk.attach,jdk.jfr,jdk.unsupported";

    private static final String JAZZER = "com.code_intelligence.jazzer.Jazzer";

    record Target(Path classes, String name) {}

    static List<Named<Target>> targets() throws IOException {
        List<Named<Target>> targets = new ArrayList<>();
        for (String module : MODULES) {
            Path sources = Path.of("..", module, "src", "test", "java");
            Path classes = Path.of("..", module, "target", "test-classes").toAbsolutePath();
            try (Stream<Path> files = Files.walk(sources)) {
                files.map(file -> sources.relativize(file).toString())
                        .filter(file -> file.endsWith("Fuzzer.java"))
                        .map(file -> file.replaceFirst("\\.java$", "").replace(File.separatorChar, '.'))
                        .sorted()
                        .forEach(name -> targets.add(Named.of(name, new Target(classes, name))));
            }
        }
        return targets;
    }

    /** From nothing, Jazzer lengthens its inputs so slowly that a short run would never fill a record. */
    private static Path withRandomInputs(Path corpus) throws IOException {
        Random random = new Random(1);
        for (int length = 16; length <= 512; length += 16) {
            byte[] input = new byte[length];
            random.nextBytes(input);
            Files.write(corpus.resolve("input" + length), input);
        }
        return corpus;
    }

    @ParameterizedTest
    @MethodSource("targets")
    void noInputBreaksAParser(Target target, @TempDir Path corpus) throws Exception {
        int seconds = Integer.getInteger("fuzz.seconds", 0);
        List<Path> classPath = new ArrayList<>(Library.entries());
        classPath.addAll(List.of(
                target.classes(),
                Library.holding("io.rma4j.transport.contract.Recorder"),
                Library.holding(JAZZER),
                Library.holding(FuzzedDataProvider.class.getName())));
        List<String> command = new ArrayList<>(
                List.of(Child.JAVA, "-Xmx512m", "--limit-modules", JDK_MODULES, "-cp", Library.path(classPath)));
        command.addAll(seconds > 0 ? List.of() : Child.QUICK_START);
        command.addAll(List.of(
                JAZZER,
                "--target_class=" + target.name(),
                "--instrumentation_includes=io.rma4j.**",
                "--custom_hook_includes=io.rma4j.**",
                "-timeout=60"));
        command.addAll(seconds > 0 ? List.of("-max_total_time=" + seconds) : List.of("-seed=1", "-runs=" + RUNS));
        command.add(withRandomInputs(corpus).toString());
        File findings = Files.createDirectories(Path.of("target", "fuzz")).toFile();
        try (Child jazzer = new Child(new ProcessBuilder(command).directory(findings))) {
            assertThat(jazzer.status(seconds + 120L)).as(jazzer::output).isZero();
            assertThat(jazzer.output()).contains("Instrumented io.rma4j.").containsPattern("DONE +cov: [1-9]");
            System.out.println(target.name() + ": " + jazzer.await("Done "));
        }
    }
}
