package io.rma4j.internal.launch;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What each rank runs.
 *
 * @param source the file to compile first, if any
 * @param mainClass absent if it is the one that {@code java} would choose in the source file
 * @param classPath where the program's classes are, beyond this JVM's class path
 */
public record Program(@Nullable Path source, @Nullable String mainClass, List<String> classPath) {
    public static Program ofName(String mainClass) {
        return new Program(null, mainClass, List.of());
    }

    public static Program ofSource(Path source) {
        return new Program(source.toAbsolutePath(), null, List.of());
    }

    /** A class of a program that was itself run from source exists in no file, so that source is compiled again. */
    public static Program ofClass(Class<?> main) {
        List<String> origins = ClassPaths.of(main);
        return !origins.isEmpty() && origins.getFirst().endsWith(".java")
                ? new Program(Path.of(origins.getFirst()), main.getName(), origins.subList(1, origins.size()))
                : new Program(null, main.getName(), origins);
    }
}
