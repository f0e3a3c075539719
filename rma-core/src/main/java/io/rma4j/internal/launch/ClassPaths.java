package io.rma4j.internal.launch;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Works out the ranks' class path. */
final class ClassPaths {
    private ClassPaths() {}

    /** Returns this JVM's class path and module path, and then {@code more}, as absolute paths with no wildcard. */
    static String forRanks(List<String> more) throws IOException {
        Set<String> entries = new LinkedHashSet<>();
        addAll(System.getProperty("java.class.path", ""), entries);
        for (String entry : split(System.getProperty("jdk.module.path", ""))) {
            add(entry, entries);
            if (Files.isDirectory(Path.of(entry))) {
                add(entry + File.separator + "*", entries);
            }
        }
        for (String entry : of(ClassPaths.class)) {
            add(entry, entries);
        }
        for (String path : more) {
            addAll(path, entries);
        }
        return String.join(File.pathSeparator, entries);
    }

    /** Returns where a class came from, and then what its loaders hold: a build tool's JVM has other class paths. */
    static List<String> of(Class<?> type) {
        List<URL> places = new ArrayList<>();
        CodeSource origin = type.getProtectionDomain().getCodeSource();
        if (origin != null && origin.getLocation() != null) {
            places.add(origin.getLocation());
        }
        for (ClassLoader loader = type.getClassLoader(); loader != null; loader = loader.getParent()) {
            if (loader instanceof URLClassLoader listed) {
                places.addAll(List.of(listed.getURLs()));
            }
        }
        return places.stream()
                .filter(url -> url.getProtocol().equals("file"))
                .map(ClassPaths::file)
                .toList();
    }

    private static String file(URL url) {
        try {
            return Path.of(url.toURI()).toString();
        } catch (URISyntaxException | IllegalArgumentException _) {
            return url.getPath(); // A URL that was never escaped.
        }
    }

    private static List<String> split(String path) {
        return path.isEmpty() ? List.of() : List.of(path.split(File.pathSeparator, -1));
    }

    private static void addAll(String path, Set<String> entries) throws IOException {
        for (String entry : split(path)) {
            add(entry, entries);
        }
    }

    /** Only the {@code java} and {@code javac} commands expand a wildcard; the compiler's API does not. */
    private static void add(String entry, Set<String> entries) throws IOException {
        if (!entry.equals("*") && !entry.endsWith(File.separator + "*")) {
            entries.add(Path.of(entry).toAbsolutePath().toString());
            return;
        }
        Path folder = Path.of(entry.substring(0, entry.length() - 1)).toAbsolutePath();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                files.map(Path::toString)
                        .filter(name -> name.toLowerCase(Locale.ROOT).endsWith(".jar"))
                        .sorted()
                        .forEach(entries::add);
            }
        }
    }
}
