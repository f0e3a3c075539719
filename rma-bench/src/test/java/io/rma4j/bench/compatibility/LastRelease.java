package io.rma4j.bench.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import javax.tools.ToolProvider;

/**
 * The last release, compiled from git history. The result is kept under {@code .tools}, which a clean build leaves.
 *
 * @param folder holds the release's sources as they lay in the repository, and {@code classes}
 */
record LastRelease(Path folder) {
    static final String COMMIT = "8d6929d";
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    /** Returns nothing where the history is missing, as in a source archive or a shallow clone. */
    static Optional<LastRelease> find() throws IOException, InterruptedException {
        Path folder = ROOT.resolve(".tools/release-" + COMMIT);
        if (!Files.exists(folder)) {
            if (!Files.exists(ROOT.resolve(".git"))
                    || git("cat-file", "-e", COMMIT).waitFor() != 0) {
                return Optional.empty();
            }
            // A build that is cut short must not pass for a whole one, so it gets its name only at the end.
            Path unfinished = Files.createTempDirectory(Files.createDirectories(folder.getParent()), "unfinished");
            extract(unfinished);
            Path classes = unfinished.resolve("classes");
            compile(unfinished.resolve("rma-core"), classes, "-p", libraries(".*(slf4j-api|jspecify).*"));
            // The command line is no module, and would be compiled as part of one that its output folder held.
            Files.delete(classes.resolve("module-info.class"));
            compile(unfinished.resolve("rma-bench"), classes, "-cp", classes + File.pathSeparator + libraries(".*"));
            Files.move(unfinished, folder);
        }
        return Optional.of(new LastRelease(folder));
    }

    Path classes() {
        return folder.resolve("classes");
    }

    /** Returns a loader of the release's classes, which shares only the libraries with today's. */
    URLClassLoader loader() throws IOException {
        var libraries = new ClassLoader(LastRelease.class.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.startsWith("io.rma4j.")) {
                    throw new ClassNotFoundException(name);
                }
                return super.loadClass(name, resolve);
            }
        };
        return new URLClassLoader(new URL[] {classes().toUri().toURL()}, libraries);
    }

    /** Returns the path of the other projects' jars, among those that the tests run with, whose names match. */
    private static String libraries(String pattern) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> Path.of(entry).getFileName().toString().matches("(?!rma-)" + pattern + "\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
    }

    static void compile(Path sources, Path classes, String... options) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-nowarn", "-d", classes.toString()));
        arguments.addAll(List.of(options));
        try (Stream<Path> files = Files.walk(sources)) {
            files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(arguments::add);
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .as("the compiler's status for " + sources)
                .isZero();
    }

    private static void extract(Path into) throws IOException, InterruptedException {
        Process archive = git("archive", "--format=zip", COMMIT, "rma-core/src/main", "rma-bench/src/main");
        try (var zip = new ZipInputStream(archive.getInputStream())) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (entry.isDirectory()) {
                    Files.createDirectories(into.resolve(entry.getName()));
                } else {
                    Files.copy(zip, into.resolve(entry.getName()));
                }
            }
            archive.getInputStream().readAllBytes();
        }
        assertThat(archive.waitFor()).as("the status of git archive").isZero();
    }

    private static Process git(String... arguments) throws IOException {
        return new ProcessBuilder(
                        Stream.concat(Stream.of("git"), Stream.of(arguments)).toList())
                .directory(ROOT.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }
}
