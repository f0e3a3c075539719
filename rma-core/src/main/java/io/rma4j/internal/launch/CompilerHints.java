package io.rma4j.internal.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Reads the resource {@code compiler-hints}, which the {@code rma} script also gives to {@code java} as a file. */
final class CompilerHints {
    private CompilerHints() {}

    /** Returns no flags if a repackaged jar has lost the resource. */
    static List<String> flags() throws IOException {
        try (InputStream hints = CompilerHints.class.getResourceAsStream("compiler-hints")) {
            return new String(hints == null ? new byte[0] : hints.readAllBytes(), US_ASCII)
                    .lines()
                    .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                    .map(line -> "-XX:CompileCommand=" + line)
                    .toList();
        }
    }
}
