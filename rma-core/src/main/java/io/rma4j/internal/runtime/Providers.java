package io.rma4j.internal.runtime;

import io.rma4j.RmaException;
import io.rma4j.internal.bootstrap.Bootstraps;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.local.LocalProvider;
import io.rma4j.transport.TransportProvider;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The transports that one job can choose from. Any thread may call it. Searching the class path for services takes about
 * as long as the rest of a join, so it happens only for a name or a setting that is not one of ours.
 */
public final class Providers {
    /** For each transport of ours: its artifact, then its provider's class. */
    private static final Map<String, List<String>> BUILT_IN = Map.of(
            "shm", List.of("io.rma4j:rma-transport-shm", "io.rma4j.transport.shm.ShmProvider"),
            "tcp", List.of("io.rma4j:rma-transport-netty", "io.rma4j.transport.netty.TcpProvider"),
            "ucx", List.of("io.rma4j:rma-transport-ucx", "io.rma4j.transport.ucx.UcxProvider"));

    private final Map<String, TransportProvider> byName = new HashMap<>();
    private final @Nullable ClassLoader context = Thread.currentThread().getContextClassLoader();

    private boolean searched;

    /** Finds those that the calling thread's class loader sees, or the library's own. */
    public Providers() {}

    public synchronized void add(TransportProvider provider) {
        byName.putIfAbsent(provider.name(), provider);
    }

    /** Reads this process's settings, among which are those that the providers declare. */
    public synchronized Config settings(Map<String, String> explicit) {
        try {
            return Config.load(explicit, Set.of());
        } catch (IllegalArgumentException _) {
            // The setting may be a provider's. If not, the second attempt throws again.
            search();
            Set<String> keys = Bootstraps.pluginKeys();
            for (TransportProvider provider : byName.values()) {
                keys.addAll(provider.settingKeys());
            }
            return Config.load(explicit, keys);
        }
    }

    /** Throws unless {@code rma.transport} may have this value. */
    public void checkName(String choice) {
        if (!choice.equals(Startup.AUTO) && !choice.equals(LocalProvider.NAME)) {
            for (String name : names(choice)) {
                var _ = named(name);
            }
        }
    }

    /** Splits a value of {@code rma.transport}: one name for all pairs, or one inside a host and one between hosts. */
    static List<String> names(String choice) {
        int comma = choice.indexOf(',');
        if (comma < 0) {
            return choice.equals(Startup.AUTO) ? List.of("shm", "tcp") : List.of(choice);
        }
        return List.of(
                choice.substring(0, comma).strip(), choice.substring(comma + 1).strip());
    }

    synchronized TransportProvider named(String name) {
        List<String> builtIn = BUILT_IN.get(name);
        if (!byName.containsKey(name) && (builtIn == null || !addByClass(builtIn.getLast()))) {
            search();
        }
        TransportProvider provider = byName.get(name);
        if (provider != null) {
            return provider;
        }
        if (builtIn != null) {
            throw new RmaException("the transport " + name + " is missing; add the dependency " + builtIn.getFirst()
                    + ", and in a fat jar keep its classes and merge the files in META-INF/services");
        }
        if (name.equals(LocalProvider.NAME)) {
            throw new IllegalArgumentException(
                    "setting rma.transport is \"local\", which only joins the threads of Job.inJvm; use auto, shm or tcp");
        }
        Set<String> names = new TreeSet<>(byName.keySet());
        names.addAll(BUILT_IN.keySet());
        throw new IllegalArgumentException("setting rma.transport is \"" + name + "\", but needs auto, one of "
                + String.join(", ", names) + ", or two of them such as shm,ucx; a fat jar finds other transports only"
                + " if it merges the files in META-INF/services");
    }

    /** Returns false if the class is absent, or is in a module, which offers it only as a service. */
    private boolean addByClass(String className) {
        try {
            add(Class.forName(className)
                    .asSubclass(TransportProvider.class)
                    .getConstructor()
                    .newInstance());
            return true;
        } catch (ReflectiveOperationException _) {
            return false;
        }
    }

    private void search() {
        if (!searched) {
            searched = true;
            for (ClassLoader loader : Arrays.asList(context, Providers.class.getClassLoader())) {
                for (TransportProvider provider : ServiceLoader.load(TransportProvider.class, loader)) {
                    add(provider);
                }
            }
        }
    }
}
