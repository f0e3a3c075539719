package io.rma4j.bench.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import io.rma4j.Settings;
import io.rma4j.Window;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.bootstrap.BootstrapProvider;
import io.rma4j.job.Job;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs in programs that bring libraries of their own, or repackage ours. */
class HostClassPathTest {
    /** The build copies other versions of our dependencies here. */
    private static final Path OTHER_VERSIONS = Path.of("target/other-versions").toAbsolutePath();

    /** Runs a job on each transport that is named, with enough frames to wrap a ring. */
    static final class Sums {
        static void main(String[] transports) {
            for (String transport : transports) {
                Job.inJvm(2).transport(transport).set("rma.shm.ring", "4k").run(world -> {
                    try (Window window = Programs.window(world, "expose")) {
                        long total = 0;
                        for (int epoch = 0; epoch < 100; epoch++) {
                            total = Programs.addEverywhere(world, window);
                        }
                        if (world.rank() == 0) {
                            IO.println(transport + " " + total);
                        }
                    }
                });
            }
        }
    }

    private static List<String> run(Class<?> main, List<String> flags, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(Child.JAVA));
        command.addAll(Child.QUICK_START);
        command.addAll(flags);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        try (Child child = Child.start(command, Map.of())) {
            return child.success();
        }
    }

    private static List<Path> jars(String folder) throws IOException {
        assumeTrue(Library.isPackaged(), "this needs the packaged jars, as in mvn verify");
        try (Stream<Path> jars = Files.list(OTHER_VERSIONS.resolve(folder))) {
            return new ArrayList<>(jars.toList());
        }
    }

    @ParameterizedTest
    @CsvSource({"netty-4.1, tcp", "netty-4.2, tcp", "agrona-1.23, shm", "aeron-1.46, shm"})
    void aJobRunsBehindAnotherVersionOfADependency(String folder, String transport) throws Exception {
        List<Path> entries = jars(folder);
        assertThat(entries).isNotEmpty();
        entries.addAll(Library.entries());
        // The ring of Agrona 1 uses sun.misc.Unsafe, of which the JDK would warn.
        String unsafe = "--sun-misc-unsafe-memory-access=" + (transport.equals("shm") ? "allow" : "deny");
        assertThat(run(Sums.class, List.of(unsafe, "-cp", Library.classPath(entries)), transport))
                .containsExactly(transport + " 100");
    }

    /** A program that has chosen a logger for its Netty, which our transport must not even initialise. */
    static final class WithOwnNetty {
        static void main() {
            InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
            Set<String> before = System.getProperties().stringPropertyNames();
            Sums.main(new String[] {"tcp", "shm"});
            IO.println(
                    "same logger: " + InternalLoggerFactory.getDefaultFactory().equals(JdkLoggerFactory.INSTANCE));
            IO.println("same properties: "
                    + System.getProperties().stringPropertyNames().equals(before));
        }
    }

    @Test
    void onTheModulePathWithNoLoggingBindingTheProgramsNettyIsLeftAlone() throws Exception {
        List<Path> own = jars("netty-4.2");
        List<String> flags = List.of(
                "-p",
                Library.path(Library.entries()),
                "--add-modules",
                "ALL-MODULE-PATH",
                "-cp",
                Library.classPath(own));
        assertThat(run(WithOwnNetty.class, flags))
                .containsExactly("tcp 100", "shm 100", "same logger: true", "same properties: true");
    }

    @Test
    void aFatJarThatLostItsServiceFilesStillFindsOurTransports(@TempDir Path folder) throws Exception {
        List<Path> entries = new ArrayList<>(Library.entries());
        for (String provider : List.of("shm.ShmProvider", "netty.TcpProvider")) {
            Path entry = Library.holding("io.rma4j.transport." + provider);
            entries.remove(entry);
            try (FileSystem jar = Files.isDirectory(entry) ? null : FileSystems.newFileSystem(entry)) {
                copyClasses(jar == null ? entry : jar.getPath("/"), folder);
            }
        }
        entries.add(folder);
        assertThat(run(Sums.class, List.of("-cp", Library.classPath(entries)), "shm", "tcp"))
                .containsExactly("shm 100", "tcp 100");
    }

    /** A launcher's plug-in, which says that it was asked, and leaves the job to the built-in ways. */
    public static final class Plugin implements BootstrapProvider {
        static void main() {
            Job.run(world -> IO.println("ranks: " + world.size()));
        }

        @Override
        public Optional<Bootstrap> open(Settings settings) {
            IO.println("asked with " + settings.text("rma.plugin").orElseThrow());
            return Optional.empty();
        }

        @Override
        public Set<String> settingKeys() {
            return Set.of("rma.plugin");
        }
    }

    @Test
    void aBootstrapProviderAndItsSettingAreFoundOnAPlainClassPath(@TempDir Path folder) throws Exception {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.writeString(services.resolve(BootstrapProvider.class.getName()), Plugin.class.getName());
        List<Path> entries = new ArrayList<>(Library.entries());
        entries.add(folder);
        assertThat(run(Plugin.class, List.of("-Drma.plugin=on", "-cp", Library.classPath(entries))))
                .containsExactly("asked with on", "ranks: 1");
    }

    private static void copyClasses(Path root, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(root.resolve("io"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = to.resolve(root.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }
}
