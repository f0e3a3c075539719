package io.rma4j.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Window;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Runs a test's main class in a JVM of its own, for what depends on the JVM's flags. */
public final class ForkedJvm {
    private ForkedJvm() {}

    /** Returns the flag that loads the race checker's agent, from a jar that holds only rma-core's own manifest. */
    public static String agentFlag(Path folder) throws IOException {
        Path jar = folder.resolve("agent.jar");
        URL core = Window.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader only = new URLClassLoader(new URL[] {core}, null);
                InputStream manifest = only.findResource("META-INF/MANIFEST.MF").openStream();
                OutputStream out = Files.newOutputStream(jar)) {
            new JarOutputStream(out, new Manifest(manifest)).finish();
        }
        return "-javaagent:" + jar;
    }

    /** Returns what the program prints, and fails unless it exits with status 0. */
    public static String run(Path folder, List<String> flags, Class<?> main, String... arguments) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // These programs are short, and would spend more time in the optimising compiler than it saves.
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g", "-ea"));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments));
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean ended = process.waitFor(5, TimeUnit.MINUTES);
            String printed = Files.readString(output);
            assertThat(ended && process.exitValue() == 0).as(printed).isTrue();
            return printed;
        } finally {
            process.destroyForcibly();
        }
    }
}
