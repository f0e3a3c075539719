package io.rma4j.internal.launch;

import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Everything that a user has said about a launch. */
public record LaunchOptions(
        int ranks,
        Program program,
        List<String> arguments,
        List<String> classPath,
        List<String> jvmFlags,
        Map<String, String> settings,
        Duration grace,
        Path directory,
        ProcessBuilder.Redirect input,
        OutputStream output,
        OutputStream errors) {}
