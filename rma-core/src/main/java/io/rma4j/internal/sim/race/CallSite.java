package io.rma4j.internal.sim.race;

import java.util.Arrays;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The line of the user's program that made a call. Its text is worked out only when a message needs it. */
public final class CallSite {
    private static final String UNKNOWN_LINE = "an unknown line";

    public static final CallSite UNKNOWN = named(UNKNOWN_LINE);

    private static final Set<String> ENTRY_POINTS =
            Set.of("io.rma4j.Request", "io.rma4j.sim.Simulator", "io.rma4j.file.ParallelFile");

    private static final StackWalker CLASS_WALKER = StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO);

    private final Supplier<String> text;

    private CallSite(Supplier<String> text) {
        this.text = text;
    }

    /** Returns the line that called the library on this thread. It keeps one frame of the stack. */
    public static CallSite ofCaller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> isUsers(frame.getClassName()))
                        .findFirst()
                        .map(frame -> new CallSite(() -> text(frame.toStackTraceElement())))
                        .orElse(UNKNOWN));
    }

    /** Returns what {@link #ofCaller} does in a fraction of the time, but keeps the whole stack, of about 1 KiB. */
    public static CallSite ofStack() {
        Throwable stack = new Throwable();
        return new CallSite(() -> usersLine(stack.getStackTrace()));
    }

    public static CallSite named(String line) {
        return new CallSite(() -> line);
    }

    /** Stands for some line that ran after one call, and before another if that is known. */
    public static CallSite between(CallSite after, @Nullable CallSite before) {
        return new CallSite(() -> {
            String end = before == null ? UNKNOWN_LINE : before.toString();
            return "a line after " + after + (end.equals(UNKNOWN_LINE) ? "" : " and before " + end);
        });
    }

    /** Returns whether a workload's replay is calling. Nothing reads its data, so all its receives share a buffer. */
    public static boolean isReplayCalling() {
        return CLASS_WALKER.walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                .filter(CallSite::isUsers)
                .findFirst()
                .filter("io.rma4j.workload.OperationExecutor"::equals)
                .isPresent());
    }

    /** Returns the innermost line of the user's program on another thread. */
    public static String of(Thread thread) {
        return usersLine(thread.getStackTrace());
    }

    private static String usersLine(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .filter(line -> isUsers(line.getClassName()))
                .findFirst()
                .map(CallSite::text)
                .orElse(UNKNOWN_LINE);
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
