package io.rma4j.internal.launch;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The main class of every rank that the launcher starts. It puts the process under a {@link LauncherWatchdog},
 * whether or not the program ever joins a job, and then calls its {@code main} as the {@code java} command would.
 */
public final class RankMain {

    private RankMain() {}

    /** The arguments: the launcher's process id, the {@link CompiledProgram} or "", the main class, and its own. */
    public static void main(String[] args) throws IOException {
        Optional<Path> compiled = args[1].isEmpty() ? Optional.empty() : Optional.of(Path.of(args[1]));
        long launcher = Long.parseLong(args[0]);
        LauncherWatchdog.start(launcher, compiled);
        List<String> candidates = List.of(args[2]);
        if (compiled.isPresent()) {
            CompiledProgram program = CompiledProgram.load(compiled.get());
            Thread.currentThread().setContextClassLoader(new ProgramLoader(program));
            System.setProperty("jdk.launcher.sourcefile", program.source().toString());
            // If the first class has no main method, the one named after the file is meant.
            String namesake = program.source().toFile().getName().replaceFirst("\\.java$", "");
            namesake = args[2].substring(0, args[2].lastIndexOf('.') + 1) + namesake;
            candidates = program.classes().containsKey(namesake) ? List.of(args[2], namesake) : candidates;
        }
        try {
            entryPoint(candidates).invokeExact(Arrays.copyOfRange(args, 3, args.length));
        } catch (Throwable failure) {
            fail(failure, launcher);
        }
    }

    /** Exits even if the program has other threads, since the rest of the job may be waiting for this rank. */
    private static void fail(Throwable failure, long launcher) {
        try {
            int rank = Integer.parseInt(System.getenv("PMI_RANK"));
            FailureReport report = FailureReport.of(failure, rank);
            boolean delivered = !LauncherWatchdog.isOrphan(launcher) && deliver(report, rank);
            Thread main = Thread.currentThread();
            if (Thread.getDefaultUncaughtExceptionHandler() != null
                    || !(main.getUncaughtExceptionHandler() instanceof ThreadGroup)) {
                main.getUncaughtExceptionHandler().uncaughtException(main, failure);
            } else if (!report.secondary() || !delivered) {
                // One write keeps the lines of this trace together.
                System.err.print("rank " + rank + ": Exception in thread \"" + main.getName() + "\" " + report.trace());
            }
        } catch (VirtualMachineError | LinkageError exhausted) {
            // A full heap or a lack of file descriptors stops a report, but perhaps not a plain trace.
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), failure);
        } finally {
            System.exit(1);
        }
    }

    private static boolean deliver(FailureReport report, int rank) {
        try {
            report.save(Path.of(System.getenv(FailureReport.VARIABLE)), rank);
            return true;
        } catch (IOException _) {
            return false; // The launcher will judge by the order of the exits alone.
        }
    }

    /** Returns a handle that takes the arguments. A method handle, unlike reflection, adds nothing to a stack trace. */
    private static MethodHandle entryPoint(List<String> candidates) throws Throwable {
        try {
            for (String name : candidates) {
                Class<?> type =
                        Class.forName(name, false, Thread.currentThread().getContextClassLoader());
                Optional<Method> main = findMain(type, String[].class).or(() -> findMain(type));
                if (main.isPresent()) {
                    Class.forName(name, true, type.getClassLoader());
                    return handle(type, main.get());
                }
            }
            throw refuse(candidates.getFirst() + " has no main method");
        } catch (ClassNotFoundException _) {
            throw refuse("cannot find the class " + candidates.getFirst() + "; check its name and the class path");
        }
    }

    private static Optional<Method> findMain(Class<?> type, Class<?>... parameters) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (isMain(method, parameters)) {
                    return Optional.of(method);
                }
            }
        }
        return Arrays.stream(type.getMethods())
                .filter(method -> isMain(method, parameters))
                .findFirst();
    }

    private static boolean isMain(Method method, Class<?>[] parameters) {
        return method.getName().equals("main")
                && Arrays.equals(method.getParameterTypes(), parameters)
                && method.getReturnType() == void.class
                && !Modifier.isPrivate(method.getModifiers());
    }

    private static MethodHandle handle(Class<?> type, Method main) throws Throwable {
        main.setAccessible(true);
        MethodHandle handle = MethodHandles.lookup().unreflect(main).asFixedArity();
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = Arrays.stream(type.getDeclaredConstructors())
                    .filter(candidate -> candidate.getParameterCount() == 0)
                    .findFirst()
                    .orElseThrow(() -> refuse(type.getName() + " has no constructor without parameters"));
            constructor.setAccessible(true);
            handle = handle.bindTo(
                    MethodHandles.lookup().unreflectConstructor(constructor).invoke());
        }
        return main.getParameterCount() == 0 ? MethodHandles.dropArguments(handle, 0, String[].class) : handle;
    }

    private static AssertionError refuse(String reason) {
        System.err.println("rma: " + reason);
        System.exit(1);
        return new AssertionError("exit returned");
    }
}
