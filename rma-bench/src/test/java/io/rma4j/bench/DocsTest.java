package io.rma4j.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.job.Launcher;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every java block of the README and the manual is a whole program that works. One that joins a launcher's job gets
 * four processes. A text block right after it is what it must print. The example that needs Spark runs in the Maven
 * profile of that name instead.
 */
class DocsTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern BLOCK =
            Pattern.compile("(?ms)^ *```java\\R(.*?)^ *```$(?:\\s*^```text\\R(.*?)^```$)?");
    private static final Pattern JOINS = Pattern.compile("Job\\.(run\\(|join\\(\\))");

    record Example(String place, String source, String output) {
        boolean needsSpark() {
            return source.contains("import org.apache.spark");
        }

        @Override
        public String toString() {
            return place;
        }
    }

    static List<Example> examples() throws IOException {
        return blocks().stream().filter(example -> !example.needsSpark()).toList();
    }

    @Test
    void theSparkExampleIsTheCodeThatItsProfileRuns() throws IOException {
        assertThat(blocks())
                .filteredOn(Example::needsSpark)
                .extracting(Example::source)
                .containsExactly(Files.readString(Path.of("src/spark/java/SparkSum.java")));
    }

    private static List<Example> blocks() throws IOException {
        var examples = new ArrayList<Example>();
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> manual = Files.walk(ROOT.resolve("docs"))) {
            for (Path page : Stream.concat(top, manual).sorted().toList()) {
                String text = page.toString().endsWith(".md") ? Files.readString(page) : "";
                for (Matcher block = BLOCK.matcher(text); block.find(); ) {
                    long line = text.substring(0, block.start()).lines().count() + 1;
                    examples.add(new Example(ROOT.relativize(page) + ":" + line, block.group(1), block.group(2)));
                }
            }
        }
        return examples;
    }

    @ParameterizedTest
    @MethodSource("examples")
    @Timeout(180)
    void theExampleRuns(Example example, @TempDir Path folder) throws Exception {
        var output = new ByteArrayOutputStream();
        var errors = new ByteArrayOutputStream();
        Path file = Files.writeString(folder.resolve("Example.java"), example.source());

        int status = Launcher.of(JOINS.matcher(example.source()).find() ? 4 : 1, file)
                .jvmFlags("-XX:TieredStopAtLevel=1")
                .directory(folder)
                .output(output)
                .errors(errors)
                .run();

        assertThat(errors.toString(UTF_8)).as("errors of %s", example).isEmpty();
        assertThat(status).as("status of %s", example).isZero();
        if (example.output() != null) {
            assertThat(output.toString(UTF_8))
                    .as("output of %s", example)
                    .isEqualToNormalizingNewlines(example.output());
        }
    }
}
