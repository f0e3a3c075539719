package io.rma4j.internal.runtime;

import io.rma4j.RmaException;
import io.rma4j.internal.bootstrap.Bootstraps;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.local.LocalProvider;
import io.rma4j.transport.TransportProvider;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The transports that one job can choose from. */
public final class Providers {
    private static final Map<String, String> ARTIFACTS =
            Map.of("shm", "io.rma4j:rma-transport-shm", "tcp", "io.rma4j:rma-transport-netty");

    private final Map<String, TransportProvider> byName = new TreeMap<>();

    /** Finds those that the calling thread's class loader sees, or the library's own. */
    public Providers() {
        ServiceLoader.load(TransportProvider.class).forEach(this::add);
        ServiceLoader.load(TransportProvider.class, Providers.class.getClassLoader())
                .forEach(this::add);
    }

    public void add(TransportProvider provider) {
        byName.putIfAbsent(provider.name(), provider);
    }

    /** Reads this process's settings, among which are those that the providers declare. */
    public Config settings(Map<String, String> explicit) {
        Set<String> keys = new TreeSet<>(Bootstraps.pluginKeys());
        byName.values().forEach(provider -> keys.addAll(provider.settingKeys()));
        return Config.load(explicit, keys);
    }

    /** Throws unless {@code rma.transport} may have this value. */
    public void checkName(String name) {
        if (!name.equals(Startup.AUTO) && !name.equals(LocalProvider.NAME)) {
            var _ = named(name);
        }
    }

    TransportProvider named(String name) {
        TransportProvider provider = byName.get(name);
        if (provider != null) {
            return provider;
        }
        if (ARTIFACTS.containsKey(name)) {
            throw new RmaException("the transport " + name + " is missing; add the dependency " + ARTIFACTS.get(name));
        }
        if (name.equals(LocalProvider.NAME)) {
            throw new IllegalArgumentException(
                    "setting rma.transport is \"local\", which only joins the threads of Job.inJvm; use auto, shm or tcp");
        }
        Set<String> names = new TreeSet<>(byName.keySet());
        names.addAll(ARTIFACTS.keySet());
        throw new IllegalArgumentException(
                "setting rma.transport is \"" + name + "\", but needs auto or one of " + String.join(", ", names));
    }
}
