package io.rma4j.internal.bootstrap;

import io.rma4j.Settings;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.bootstrap.BootstrapProvider;
import io.rma4j.internal.config.Setting;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;

/** Chooses, from the settings and the environment, how this process finds the other ranks. */
public final class Bootstraps {
    private Bootstraps() {}

    /** Joins this process's job. Providers are asked first, unless {@code rma.bootstrap} names a built-in way. */
    public static Bootstrap open(Settings settings) throws IOException {
        return open(settings, System.getenv());
    }

    static Bootstrap open(Settings settings, Map<String, String> variables) throws IOException {
        Environment environment = new Environment(variables);
        String way = settings.text(Setting.BOOTSTRAP.key()).orElseThrow();
        if (way.equals("auto")) {
            for (BootstrapProvider provider : ServiceLoader.load(BootstrapProvider.class)) {
                Optional<Bootstrap> opened = provider.open(settings);
                if (opened.isPresent()) {
                    return opened.get();
                }
            }
            way = detect(settings, environment);
        }
        Duration timeout = settings.duration(Setting.JOIN_TIMEOUT.key()).orElseThrow();
        return switch (way) {
            case "root" -> RootAddress.open(settings, timeout);
            case "pmi1" ->
                environment.has(PmiServer.SECRET_VARIABLE) && !environment.has("PMI_FD")
                        ? PmiConnector.ofLauncher(environment, timeout).join(() -> {})
                        : KeyValueBootstrap.open(() -> Pmi1Client.open(environment, timeout), timeout);
            case "pmi2" -> KeyValueBootstrap.open(() -> Pmi2Client.open(environment, timeout), timeout);
            case "pmix" -> KeyValueBootstrap.open(() -> PmixClient.open(PmixLibrary.load(settings)), timeout);
            default -> new Singleton();
        };
    }

    /** Returns the keys of the settings that third-party providers declare. */
    public static Set<String> pluginKeys() {
        Set<String> keys = new TreeSet<>();
        ServiceLoader.load(BootstrapProvider.class).forEach(provider -> keys.addAll(provider.settingKeys()));
        return keys;
    }

    private static String detect(Settings settings, Environment environment) throws IOException {
        if (RootAddress.isMeant(settings)) {
            return "root";
        }
        // PMI comes before PMIx as it needs no native code, and PMI-1 before PMI-2 as every server of both has it.
        if (environment.has("PMI_FD") || environment.has("PMI_PORT")) {
            return environment.text("PMI_VERSION", "1").equals("2") ? "pmi2" : "pmi1";
        }
        if (environment.has("PMIX_NAMESPACE")) {
            return "pmix";
        }
        environment.requireAlone();
        return "none";
    }
}
