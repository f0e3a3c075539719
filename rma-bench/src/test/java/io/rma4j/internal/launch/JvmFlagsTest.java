package io.rma4j.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JvmFlagsTest {
    @TempDir
    Path caches;

    @BeforeEach
    void makeCaches() throws IOException {
        Files.createFile(caches.resolve("ranks.aot"));
        Files.createFile(caches.resolve("large-heap.aot"));
    }

    private List<String> flagsFor(String... theirs) {
        return JvmFlags.choose(List.of(theirs), true, caches);
    }

    @Test
    void plainFlagsKeepTheCache() {
        assertThat(flagsFor(
                        "",
                        "-Xmx31g",
                        "-Xms40m",
                        "-Xmx512M",
                        "-Dtext=two words",
                        "-ea",
                        "-XX:+UseG1GC",
                        JvmFlags.NATIVE_ACCESS))
                .contains("-XX:AOTCache=" + caches.resolve("ranks.aot"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Xmx40g", "-Xms32G", "-Xmx32767m", "-Xmx1t", "-XX:MaxHeapSize=42949672960"})
    void aHeapTooLargeForCompressedReferencesHasACacheOfItsOwn(String flag) throws IOException {
        assertThat(flagsFor(flag))
                .contains("-XX:AOTCache=" + caches.resolve("large-heap.aot"), "-XX:-UseCompressedOops");
        Files.delete(caches.resolve("large-heap.aot"));
        assertThat(flagsFor(flag)).noneMatch(chosen -> chosen.contains("AOTCache"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-Xms2m",
                "-Xmx39m",
                "-Xshare:off",
                "-XX:-UseCompressedOops",
                "-XX:MaxRAMPercentage=90",
                "-XX:SharedArchiveFile=mine.jsa",
                "-XX:AOTCache=mine.aot",
                "@flags",
                "-javaagent:a.jar"
            })
    void anyOtherFlagTurnsItOff(String flag) {
        assertThat(flagsFor("-ea", flag)).noneMatch(chosen -> chosen.contains("AOTCache"));
    }

    @Test
    void theSerialCollectorIsOnlyForRanksThatLackCoresAndAChoice() {
        assertThat(JvmFlags.choose(List.of(), true, null)).contains("-XX:+UseSerialGC");
        assertThat(JvmFlags.choose(List.of(), false, null)).doesNotContain("-XX:+UseSerialGC");
        assertThat(JvmFlags.choose(List.of("-XX:+UseZGC"), true, null)).doesNotContain("-XX:+UseSerialGC");
    }

    @Test
    void ranksGetNoCompilerDirectiveAndTheFileOfThemNamesNoClass() throws IOException {
        assertThat(flagsFor()).noneMatch(flag -> flag.contains("Compile"));
        assertThat(Files.readAllLines(
                        Path.of("../rma-core/src/main/resources/io/rma4j/internal/launch/compiler-hints")))
                .filteredOn(line -> !line.startsWith("#"))
                .containsExactly("quiet");
    }
}
