package io.rma4j.bench.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The {@code rma} script. A copy of it runs over a ready-made build, whose one jar names the tests' class path. */
@EnabledOnOs(OS.LINUX)
class ScriptTest {
    private static final Path SCRIPT = Path.of("../rma").toAbsolutePath();
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final String JACKSON = "tools/jackson/core/Version.class";
    private static final String BINDING = "META-INF/services/org.slf4j.spi.SLF4JServiceProvider";

    @TempDir
    Path root;

    /** Prints where its argument is found first, and then the JVM's flags. */
    static final class Reveal {
        void main(String[] args) {
            IO.println("found " + ClassLoader.getSystemResource(args[0]));
            IO.println("flags " + ManagementFactory.getRuntimeMXBean().getInputArguments());
        }
    }

    @BeforeEach
    void makeBuild() throws IOException {
        Files.copy(SCRIPT, root.resolve("rma"));
        Path build = Files.createDirectories(root.resolve(".tools/build"));
        Files.createSymbolicLink(root.resolve(".tools/current"), Path.of("build"));
        Files.createFile(build.resolve("started"));
        Files.createFile(build.resolve("ranks.aot"));
        Files.copy(JDK.resolve("release"), build.resolve("jdk"));
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Stream.of(Child.CLASS_PATH.split(File.pathSeparator, -1))
                                .map(entry -> Path.of(entry).toUri().toString())
                                .collect(Collectors.joining(" ")));
        new JarOutputStream(Files.newOutputStream(build.resolve("all.jar")), manifest).close();
    }

    private String reveal(String resource, List<String> words) throws Exception {
        List<String> command =
                new ArrayList<>(List.of("bash", root.resolve("rma").toString()));
        command.addAll(words);
        command.addAll(List.of(Reveal.class.getName(), resource));
        try (Child child = Child.start(command, Map.of("JAVA_HOME", JDK.toString()))) {
            return String.join("\n", child.success());
        }
    }

    /** Runs a command with a jar or a folder of the user's that holds one resource. */
    private String revealWith(String command, String place, String resource) throws Exception {
        Path mine = root.resolve(place);
        if (place.endsWith(".jar")) {
            try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(mine))) {
                jar.putNextEntry(new JarEntry(resource));
            }
        } else {
            Files.createDirectories(mine.resolve(resource).getParent());
            Files.createFile(mine.resolve(resource));
        }
        List<String> words = new ArrayList<>(List.of(command.split(" ", -1)));
        words.addAll(List.of("-cp", mine.toString()));
        return reveal(resource, words);
    }

    @ParameterizedTest
    @CsvSource({"java, mine.jar, " + JACKSON, "run -n 1, mine.jar, " + BINDING, "run -n 1, classes, " + JACKSON})
    void theUsersClassesAndServicesComeBeforeOurs(String command, String place, String resource) throws Exception {
        assertThat(revealWith(command, place, resource))
                .contains(root.resolve(place).toString(), "--enable-native-access=ALL-UNNAMED")
                .doesNotContain("AOTCache", "CompileCommand");
    }

    @Test
    void aClassPathThatSharesNothingWithOursKeepsTheClassCacheOnItsOwnJdk() throws Exception {
        assertThat(revealWith("run -n 1", "mine.jar", "org/example/Solver.class"))
                .contains("mine.jar", "AOTCache");
        Files.writeString(root.resolve(".tools/build/jdk"), "JAVA_VERSION=\"25.0.0-other\"");
        assertThat(revealWith("run -n 1", "mine.jar", "org/example/Solver.class"))
                .doesNotContain("AOTCache");
    }

    /** This builds the project with the real script. A JVM whose cache does not fit it shares no classes. */
    @Tag("large")
    @ParameterizedTest
    @ValueSource(strings = {"-Xmx1g", "-Xmx32736m", "-Xmx40g"})
    void ranksUseAClassCacheWithAnySizeOfHeap(String heap) throws Exception {
        Path source = Files.writeString(
                root.resolve("Mode.java"), "void main() { IO.println(System.getProperty(\"java.vm.info\")); }");
        List<String> command = List.of(SCRIPT.toString(), "run", "-n", "1", "-J" + heap, source.toString());
        try (Child child = Child.start(command, Map.of("JAVA_HOME", JDK.toString()))) {
            assertThat(child.success().getLast()).contains("sharing");
        }
    }
}
