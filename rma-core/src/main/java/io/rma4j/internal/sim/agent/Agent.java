package io.rma4j.internal.sim.agent;

import io.rma4j.internal.sim.memory.AccessListener;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The entry point for {@code -javaagent:rma-core.jar}. It has each class rewritten as it is loaded, but for those of the
 * JDK and of the library's own engine. An argument, as in {@code rma-core.jar=com.example,org.sample}, keeps it to the
 * classes whose names begin with one of the prefixes.
 */
public final class Agent implements ClassFileTransformer {
    private static final List<String> SKIPPED =
            List.of("io/rma4j/internal/", "io/rma4j/transport/", "org/slf4j/", "java/", "jdk/", "sun/");

    private final Instrumentation instrumentation;
    private final List<String> prefixes;

    private Agent(Instrumentation instrumentation, List<String> prefixes) {
        this.instrumentation = instrumentation;
        this.prefixes = prefixes;
    }

    /** The JVM calls this before {@code main}. */
    public static void premain(@Nullable String argument, Instrumentation instrumentation) {
        List<String> prefixes = Arrays.stream(
                        Objects.requireNonNullElse(argument, "").split(","))
                .map(prefix -> prefix.strip().replace('.', '/'))
                .toList();
        instrumentation.addTransformer(new Agent(instrumentation, prefixes));
        System.setProperty(AccessListener.AGENT_PROPERTY, "true");
    }

    @Override
    public byte @Nullable [] transform(
            Module module,
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        if (loader == null || loader.equals(ClassLoader.getPlatformClassLoader()) || name == null || !isChosen(name)) {
            return null;
        }
        try {
            byte[] rewritten = AccessRewriter.rewrite(bytes);
            return rewritten != null && reachesHooks(module, loader) ? rewritten : null;
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(Agent.class)
                    .warn("the race checker will not see the loads and stores of {}", name, e);
            return null;
        }
    }

    private boolean isChosen(String name) {
        return SKIPPED.stream().noneMatch(name::startsWith) && prefixes.stream().anyMatch(name::startsWith);
    }

    /** Returns whether a class can call the hooks, after letting its module do so if need be. */
    private boolean reachesHooks(Module user, ClassLoader loader) {
        Module library;
        try {
            library = Class.forName(AccessHooks.class.getName(), false, loader).getModule();
        } catch (ClassNotFoundException _) {
            // A class that cannot see the library has no windows.
            return false;
        }
        String hooks = AccessHooks.class.getPackageName();
        if (!library.isExported(hooks, user)) {
            instrumentation.redefineModule(
                    library, Set.of(), Map.of(hooks, Set.of(user)), Map.of(), Set.of(), Map.of());
        }
        if (!user.canRead(library)) {
            instrumentation.redefineModule(user, Set.of(library), Map.of(), Map.of(), Set.of(), Map.of());
        }
        return true;
    }
}
