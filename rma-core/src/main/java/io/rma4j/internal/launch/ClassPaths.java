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
import java.util.Objects;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** Works out the ranks' class path. */
final class ClassPaths {
    private ClassPaths() {}

    /** Returns {@code first}, this JVM's class path and module path, and {@code last}, as absolute paths. */
    static String forRanks(List<String> first, List<String> last) throws IOException {
        Set<String> entries = expand(first);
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
        entries.addAll(expand(last));
        return String.join(File.pathSeparator, entries);
    }

    /** Returns whether these class paths may hold a class or a list of services that this JVM's holds too. */
    static boolean overlapOurs(List<String> paths) throws IOException {
        for (String entry : expand(paths)) {
            File place = new File(entry);
            if (place.isDirectory() ? folderOverlaps(place, "") : jarOverlaps(place)) {
                return true;
            }
        }
        return false;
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

    /** Enters only the folders that this JVM's class path has too, since a working folder may be huge. */
    private static boolean folderOverlaps(File folder, String prefix) {
        for (File file : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
            String name = prefix + file.getName();
            if (file.isDirectory() ? isOurs(name + "/") && folderOverlaps(file, name + "/") : clashes(name)) {
                return true;
            }
        }
        return false;
    }

    private static boolean jarOverlaps(File file) {
        try (JarFile jar = new JarFile(file, /* verify= */ false)) {
            Manifest manifest = jar.getManifest();
            boolean namesOthers =
                    manifest != null && manifest.getMainAttributes().containsKey(Attributes.Name.CLASS_PATH);
            return namesOthers || jar.stream().anyMatch(entry -> !entry.isDirectory() && clashes(entry.getName()));
        } catch (IOException _) {
            return false; // The ranks cannot load from it either.
        }
    }

    private static boolean clashes(String name) {
        boolean counts =
                name.endsWith(".class") ? !name.endsWith("module-info.class") : name.startsWith("META-INF/services/");
        return counts && isOurs(name);
    }

    private static boolean isOurs(String name) {
        return ClassLoader.getSystemResource(name) != null;
    }

    private static Set<String> expand(List<String> paths) throws IOException {
        Set<String> entries = new LinkedHashSet<>();
        for (String path : paths) {
            addAll(path, entries);
        }
        return entries;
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
