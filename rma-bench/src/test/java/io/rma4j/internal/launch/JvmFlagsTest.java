package io.rma4j.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JvmFlagsTest {
    private static final String CACHE = "-XX:AOTCache=ranks.aot";

    @Test
    void plainFlagsKeepTheCache() throws IOException {
        assertThat(JvmFlags.choose(
                        List.of("", "-Xmx1g", "-Xms40m", "-Xmx512M", "-Dtext=two words", "-ea", "-XX:+UseG1GC"),
                        true,
                        "ranks.aot"))
                .contains(CACHE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-Xms2m",
                "-Xmx39m",
                "-Xshare:off",
                "-XX:SharedArchiveFile=mine.jsa",
                "-XX:AOTCache=mine.aot",
                "@flags",
                "-javaagent:a.jar"
            })
    void anyOtherFlagTurnsItOff(String flag) throws IOException {
        assertThat(JvmFlags.choose(List.of("-ea", flag), true, "ranks.aot")).doesNotContain(CACHE);
    }

    @Test
    void theSerialCollectorIsOnlyForRanksThatLackCoresAndAChoice() throws IOException {
        assertThat(JvmFlags.choose(List.of(), true, null)).contains("-XX:+UseSerialGC");
        assertThat(JvmFlags.choose(List.of(), false, null)).doesNotContain("-XX:+UseSerialGC");
        assertThat(JvmFlags.choose(List.of("-XX:+UseZGC"), true, null)).doesNotContain("-XX:+UseSerialGC");
    }
}
