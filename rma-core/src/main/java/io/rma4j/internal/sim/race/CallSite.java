package io.rma4j.internal.sim.race;

import java.util.Arrays;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The line of the user's program that made a call. Its text is worked out only when a message needs it. */
public final class CallSite {
    public static final CallSite UNKNOWN = named("an unknown line");

    private static final Set<String> ENTRY_POINTS =
            Set.of("io.rma4j.Request", "io.rma4j.sim.Simulator", "io.rma4j.file.ParallelFile");

    private final String className;
    private final Supplier<String> text;

    private CallSite(String className, Supplier<String> text) {
        this.className = className;
        this.text = text;
    }

    /** Returns the line that called the library on this thread. */
    public static CallSite ofCaller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> isUsers(frame.getClassName()))
                        .findFirst()
                        .map(frame -> new CallSite(frame.getClassName(), () -> text(frame.toStackTraceElement())))
                        .orElse(UNKNOWN));
    }

    public static CallSite named(String line) {
        return new CallSite("", () -> line);
    }

    /** Stands for some line that ran after one call, and before another if that is known. */
    @SuppressWarnings("ReferenceEquality")
    public static CallSite between(CallSite after, @Nullable CallSite before) {
        return new CallSite(
                "",
                () -> "a line after " + after + (before == null || before == UNKNOWN ? "" : " and before " + before));
    }

    /** Returns whether a workload's replay made the call. Nothing reads its data, so all its receives share a buffer. */
    public boolean isReplay() {
        return className.equals("io.rma4j.workload.OperationExecutor");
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

    public static boolean isUsers(String name) {
        return !isLibrarys(name) && !isJdks(name);
    }

    private static boolean isLibrarys(String name) {
        return name.startsWith("io.rma4j.internal.") || ENTRY_POINTS.contains(name);
    }

    public static boolean isJdks(String name) {
        return name.startsWith("java.") || name.startsWith("jdk.") || name.startsWith("sun.");
    }

    private static String text(StackTraceElement line) {
        // Without the class loader, whose name can differ from run to run.
        return new StackTraceElement(
                        line.getClassName(), line.getMethodName(), line.getFileName(), line.getLineNumber())
                .toString();
    }

    @Override
    public String toString() {
        return text.get();
    }
}
