package io.rma4j.internal.launch;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The flags that the launcher gives each rank's JVM before the user's own. Nothing depends on them but speed. */
final class JvmFlags {
    static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    /** The property by which the {@code rma} script names the folder of the class caches that it made for its jars. */
    private static final String CACHES_PROPERTY = "io.rma4j.internal.caches";

    private static final Pattern CHOOSES_COLLECTOR =
            Pattern.compile("-XX:[+-]Use\\w+GC\\b|-XX:(VMOptionsFile|Flags)=|(^|\\s)@");

    /** Other flags may spoil the cache, which slows the start, or conflict with it or cramp it, which stops the JVM. */
    private static final Pattern SUITS_CACHE =
            Pattern.compile("(?s)-D.*|-Xss\\w+|-ea|-XX:\\+Use(Serial|Parallel|G1)GC|" + NATIVE_ACCESS + "|");

    private static final Pattern HEAP_SIZE =
            Pattern.compile("(?:-Xm[sx]|-XX:(?:Max|Initial)HeapSize=)(\\d{1,15})([kKmMgGtT]?)");

    /** The cache's objects must fit a rank's first heap, which by default is as large as this JVM's was. */
    private static final long LEAST_HEAP = 40 << 20;

    /** Every collector can compress references in a heap of up to this size. A cache serves one kind of reference. */
    private static final long LARGEST_COMPRESSED_HEAP = (32L << 30) - (32 << 20);

    private JvmFlags() {}

    static boolean hasCaches() {
        return System.getProperty(CACHES_PROPERTY) != null
                && Runtime.getRuntime().totalMemory() >= LEAST_HEAP;
    }

    static List<String> forRanks(int ranks, List<String> given, boolean cached) {
        Stream<String> inherited = Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
                .flatMap(
                        name -> Stream.of(System.getenv().getOrDefault(name, "").split("\\s+", -1)));
        boolean fewCores = 2L * ranks > Runtime.getRuntime().availableProcessors();
        Path caches = cached ? Path.of(System.getProperty(CACHES_PROPERTY)) : null;
        return choose(Stream.concat(given.stream(), inherited).toList(), fewCores, caches);
    }

    static List<String> choose(List<String> theirs, boolean fewCores, @Nullable Path caches) {
        // The JVM's own warnings would otherwise be mixed into the program's standard output.
        List<String> flags = new ArrayList<>(List.of("-Xlog:all=off:stdout", "-Xlog:all=warning:stderr"));

        // A rank with one core at most gains nothing from a concurrent collector, and pays for its threads and tables.
        if (fewCores && theirs.stream().noneMatch(CHOOSES_COLLECTOR.asPredicate())) {
            flags.add("-XX:+UseSerialGC");
        }
        if (caches != null && theirs.stream().allMatch(JvmFlags::suitsCache)) {
            flags.addAll(
                    cacheFlags(caches, theirs.stream().anyMatch(flag -> heapSize(flag) > LARGEST_COMPRESSED_HEAP)));
        }
        return flags;
    }

    /** A JVM that is given a cache which does not fit it starts with none at all, not even the JDK's own. */
    private static List<String> cacheFlags(Path caches, boolean largeHeap) {
        Path cache = caches.resolve(largeHeap ? "large-heap.aot" : "ranks.aot");
        if (!Files.exists(cache)) {
            return List.of();
        }
        return List.of(
                "-XX:AOTCache=" + cache,
                largeHeap ? "-XX:-UseCompressedOops" : "-XX:+UseCompressedOops",
                "-Xlog:aot*=off,cds*=off:stderr");
    }

    private static boolean suitsCache(String flag) {
        return SUITS_CACHE.matcher(flag).matches() || heapSize(flag) >= LEAST_HEAP;
    }

    /** Returns the bytes that a flag gives the heap, or 0 if it is another kind of flag. */
    private static double heapSize(String flag) {
        Matcher size = HEAP_SIZE.matcher(flag);
        if (!size.matches()) {
            return 0;
        }
        int power =
                size.group(2).isEmpty() ? 0 : 1 + "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT));
        return Long.parseLong(size.group(1)) * Math.pow(1024, power);
    }
}
