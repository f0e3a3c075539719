package io.rma4j.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CompilerHintsTest {
    static Stream<String> hints() throws IOException {
        return CompilerHints.flags().stream()
                .filter(flag -> flag.contains("inline,"))
                .map(flag -> flag.split(",", -1)[1]);
    }

    @ParameterizedTest
    @MethodSource("hints")
    void everyHintNamesAMethodThatExists(String hint) throws ClassNotFoundException {
        String[] parts = hint.split("::", -1);
        assertThat(Class.forName(parts[0]).getDeclaredMethods())
                .extracting(Method::getName)
                .anyMatch(name -> name.matches(parts[1].replace("*", ".*")));
    }
}
