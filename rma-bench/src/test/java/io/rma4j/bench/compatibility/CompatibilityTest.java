package io.rma4j.bench.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rma4j.Communicator;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** What worked with the last release still works: the exported API, settings, commands, flags and program names. */
class CompatibilityTest {
    private static final ClassLoader TODAY = CompatibilityTest.class.getClassLoader();

    private static LastRelease release;

    @BeforeAll
    static void buildTheRelease() throws Exception {
        Optional<LastRelease> found = LastRelease.find();
        if (found.isEmpty()) {
            System.out.println("Skipping the compatibility check: this copy lacks commit " + LastRelease.COMMIT);
        }
        assumeTrue(found.isPresent());
        release = found.get();
    }

    @Test
    void theExportedApiBreaksNoProgram() throws Exception {
        Path core = Path.of(Communicator.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        assertThat(ApiBreaks.between(release.classes(), core)).isEmpty();
    }

    @Test
    void theCheckCatchesARemovedMethodAndOneThatUsersWouldHaveToAdd(@TempDir Path before, @TempDir Path after)
            throws IOException {
        build(before, "int rank(); int size();", "void run();");
        build(after, "int rank(); void progress();", "void run(); void stop(); default void pause() {}");
        assertThat(ApiBreaks.between(before, after))
                .containsExactlyInAnyOrder(
                        "io.rma4j.Communicator.size: METHOD_REMOVED",
                        "io.rma4j.RankBody.stop: METHOD_ADDED_TO_INTERFACE");
    }

    private static void build(Path folder, String communicator, String body) throws IOException {
        String source = "package io.rma4j; public interface %s { %s }";
        Files.writeString(folder.resolve("Communicator.java"), source.formatted("Communicator", communicator));
        Files.writeString(folder.resolve("RankBody.java"), source.formatted("RankBody", body));
        LastRelease.compile(folder, folder);
    }

    @Test
    void everySettingRemains() throws Exception {
        try (var released = release.loader()) {
            assertThat(settings(released)).contains("rma.transport");
            assertThat(settings(TODAY)).containsAll(settings(released));
        }
    }

    private static Set<Object> settings(ClassLoader loader) throws ReflectiveOperationException {
        Class<?> table = loader.loadClass("io.rma4j.internal.config.Setting");
        Set<Object> keys = new HashSet<>();
        for (Object setting : table.getEnumConstants()) {
            keys.add(table.getMethod("key").invoke(setting));
        }
        return keys;
    }

    @Test
    void everyCommandAndFlagRemains() throws Exception {
        try (var released = release.loader()) {
            assertThat(usages(released)).contains("rma run --transport");
            assertThat(usages(TODAY)).containsAll(usages(released));
        }
    }

    private static Set<String> usages(ClassLoader loader) throws ReflectiveOperationException {
        Method factory = loader.loadClass("io.rma4j.bench.cli.Main").getDeclaredMethod("commandLine");
        factory.setAccessible(true);
        Set<String> usages = new HashSet<>();
        addUsages("rma", (CommandLine) factory.invoke(null), usages);
        return usages;
    }

    private static void addUsages(String words, CommandLine command, Set<String> usages) {
        usages.add(words);
        command.getCommandSpec().optionsMap().keySet().forEach(flag -> usages.add(words + " " + flag));
        command.getSubcommands().forEach((name, inner) -> addUsages(words + " " + name, inner, usages));
    }

    @Test
    void theProgramsThatTheDocsNameRemain() throws Exception {
        Path sources = release.folder().resolve("rma-bench/src/main/java");
        try (Stream<Path> examples = Files.list(sources.resolve("io/rma4j/bench/examples"))) {
            Path scaling = sources.resolve("io/rma4j/bench/sim/FenceScaling.java");
            for (Path file : Stream.concat(examples, Stream.of(scaling)).toList()) {
                String name =
                        sources.relativize(file).toString().replace(".java", "").replace('/', '.');
                if (!name.endsWith("package-info")) {
                    assertThat(TODAY.loadClass(name).getDeclaredMethods())
                            .extracting(Method::getName)
                            .contains("main");
                }
            }
        }
    }

    @Test
    void theCompilerHintsKeepTheirPath() {
        String hints = "rma-core/src/main/resources/io/rma4j/internal/launch/compiler-hints";
        assertThat(release.folder().resolve(hints)).exists();
        assertThat(LastRelease.ROOT.resolve(hints)).exists();
    }
}
