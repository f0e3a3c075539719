package io.rma4j.internal.launch;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The flags that the launcher gives each rank's JVM before the user's own. Nothing depends on them but speed. */
final class JvmFlags {
    /** The property by which the {@code rma} script names the cache of loaded classes that it made for its jars. */
    private static final String CACHE_PROPERTY = "io.rma4j.internal.cache";

    private static final Pattern CHOOSES_COLLECTOR =
            Pattern.compile("-XX:[+-]Use\\w+GC\\b|-XX:(VMOptionsFile|Flags)=|(^|\\s)@");

    /** Other flags may spoil the cache, which slows the start, or conflict with it or cramp it, which stops the JVM. */
    private static final Pattern SUITS_CACHE = Pattern.compile(
            "(?s)-D.*|-Xm[sx]([1-9]\\d*[gG]|([4-9]|[1-9]\\d+)\\d[mM])|-Xss\\w+|-ea|-XX:\\+Use(Serial|Parallel|G1)GC|");

    /** The cache's objects must fit a rank's first heap, which by default is as large as this JVM's was. */
    private static final long LEAST_HEAP = 40 << 20;

    private JvmFlags() {}

    static List<String> forRanks(int ranks, List<String> given) throws IOException {
        Stream<String> inherited = Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
                .flatMap(
                        name -> Stream.of(System.getenv().getOrDefault(name, "").split("\\s+", -1)));
        boolean fewCores = 2L * ranks > Runtime.getRuntime().availableProcessors();
        String cache = Runtime.getRuntime().totalMemory() < LEAST_HEAP ? null : System.getProperty(CACHE_PROPERTY);
        return choose(Stream.concat(given.stream(), inherited).toList(), fewCores, cache);
    }

    static List<String> choose(List<String> theirs, boolean fewCores, @Nullable String cache) throws IOException {
        // The JVM's own warnings would otherwise be mixed into the program's standard output.
        List<String> flags = new ArrayList<>(List.of("-Xlog:all=off:stdout", "-Xlog:all=warning:stderr"));
        flags.addAll(CompilerHints.flags());
        // A rank with one core at most gains nothing from a concurrent collector, and pays for its threads and tables.
        if (fewCores && theirs.stream().noneMatch(CHOOSES_COLLECTOR.asPredicate())) {
            flags.add("-XX:+UseSerialGC");
        }
        if (cache != null && theirs.stream().allMatch(SUITS_CACHE.asMatchPredicate())) {
            // The JVM checks that the cache fits it and the class path, and otherwise starts without.
            flags.addAll(List.of("-XX:AOTCache=" + cache, "-Xlog:aot*=off,cds*=off:stderr"));
        }
        return flags;
    }
}
