package io.rma4j.internal.sim.race;

import java.lang.StackWalker.StackFrame;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The line of the user's program that made a call. Its text is worked out only when a message needs it. */
public final class CallSite {
    public static final CallSite UNKNOWN = new CallSite(null);

    private static final List<String> JDK = List.of("java.", "jdk.", "sun.");
    private static final Set<String> ENTRY_POINTS =
            Set.of("io.rma4j.Request", "io.rma4j.sim.Simulator", "io.rma4j.file.ParallelFile");

    private final @Nullable StackFrame frame;

    private CallSite(@Nullable StackFrame frame) {
        this.frame = frame;
    }

    /** Returns the line that called the library on this thread. */
    public static CallSite ofCaller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> isUsers(frame.getClassName()))
                        .findFirst()
                        .map(CallSite::new)
                        .orElse(UNKNOWN));
    }

    /** Returns the innermost line of the user's program on another thread. */
    public static String of(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .filter(line -> isUsers(line.getClassName()))
                .findFirst()
                .map(CallSite::text)
                .orElse(UNKNOWN.toString());
    }

    /** Returns whether a thread is in the library's own code, or in the JDK on its behalf. */
    public static boolean isInLibrary(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .map(StackTraceElement::getClassName)
                .filter(name -> !isJdks(name))
                .findFirst()
                .filter(CallSite::isLibrarys)
                .isPresent();
    }

    private static boolean isUsers(String name) {
        return !isLibrarys(name) && !isJdks(name);
    }

    private static boolean isLibrarys(String name) {
        return name.startsWith("io.rma4j.internal.") || ENTRY_POINTS.contains(name);
    }

    private static boolean isJdks(String name) {
        return JDK.stream().anyMatch(name::startsWith);
    }

    private static String text(StackTraceElement line) {
        // Without the class loader, whose name can differ from run to run.
        return new StackTraceElement(
                        line.getClassName(), line.getMethodName(), line.getFileName(), line.getLineNumber())
                .toString();
    }

    @Override
    public String toString() {
        return frame == null ? "an unknown line" : text(frame.toStackTraceElement());
    }
}
