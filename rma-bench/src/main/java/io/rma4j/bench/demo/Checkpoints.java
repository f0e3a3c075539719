package io.rma4j.bench.demo;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run does about checkpoints.
 *
 * @param restart where it starts from, unless at step 0
 * @param save where it saves, if anywhere: after each step that is a multiple of {@code every}, and after the last
 */
public record Checkpoints(
        @Nullable Checkpoint restart, @Nullable Checkpoint save, int every) {
    public static final Checkpoints NONE = new Checkpoints(null, null, 1);

    /** Reads what {@link #arguments} wrote. */
    static Checkpoints parse(List<String> arguments) {
        return new Checkpoints(named(arguments.get(0)), named(arguments.get(1)), Integer.parseInt(arguments.get(2)));
    }

    /** Returns this as arguments for a rank's process. */
    public List<String> arguments() {
        return List.of(nameOf(restart), nameOf(save), Integer.toString(every));
    }

    private static @Nullable Checkpoint named(String name) {
        return name.isEmpty() ? null : new Checkpoint(Path.of(name));
    }

    private static String nameOf(@Nullable Checkpoint checkpoint) {
        return checkpoint == null ? "" : checkpoint.path().toString();
    }
}
