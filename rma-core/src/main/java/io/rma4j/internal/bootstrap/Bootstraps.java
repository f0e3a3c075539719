package io.rma4j.internal.bootstrap;

import io.rma4j.Settings;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.bootstrap.BootstrapProvider;
import io.rma4j.internal.config.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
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
        if (way.equals("auto") && mayHaveProviders()) {
            for (BootstrapProvider provider : ServiceLoader.load(BootstrapProvider.class)) {
                Optional<Bootstrap> opened = provider.open(settings);
                if (opened.isPresent()) {
                    return opened.get();
                }
            }
        }
        if (!way.equals("none") && isChildOfRank(settings, environment)) {
            way = "none";
        } else if (way.equals("auto")) {
            way = detect(settings, environment);
        }
        Duration timeout = settings.duration(Setting.JOIN_TIMEOUT.key()).orElseThrow();
        if (way.equals("none")) {
            return Singleton.open();
        } else if (way.equals("root")) {
            return RootAddress.open(settings, timeout);
        } else if (way.equals("pmi1") && environment.has(PmiServer.SECRET_VARIABLE) && !environment.has("PMI_FD")) {
            return PmiConnector.ofLauncher(environment, timeout).join(null);
        }
        return new KeyValueBootstrap(openStore(way, settings, environment, timeout), timeout, null);
    }

    private static KeyValueStore openStore(String way, Settings settings, Environment environment, Duration timeout)
            throws IOException {
        return new TimedCall<KeyValueStore>() {
            @Override
            KeyValueStore call() throws IOException {
                return switch (way) {
                    case "pmi1" -> Pmi1Client.open(environment, timeout);
                    case "pmi2" -> Pmi2Client.open(environment, timeout);
                    default -> PmixClient.open(PmixLibrary.load(settings));
                };
            }
        }.within(timeout);
    }

    /**
     * Returns false if a plain class path lacks the file that would name a provider. {@link ServiceLoader} takes 10 ms to
     * find that out, because it first looks for the file in every module of the JDK.
     */
    private static boolean mayHaveProviders() throws IOException {
        ClassLoader system = ClassLoader.getSystemClassLoader();
        if (!system.equals(Thread.currentThread().getContextClassLoader())
                || Bootstraps.class.getModule().isNamed()
                || System.getProperty("java.system.class.loader") != null) {
            return true;
        }
        try (InputStream file = system.getUnnamedModule()
                .getResourceAsStream("META-INF/services/io.rma4j.bootstrap.BootstrapProvider")) {
            return file != null;
        }
    }

    /** Returns whether this process would take the place of the rank that started it, whose environment it inherited. */
    private static boolean isChildOfRank(Settings settings, Environment environment) {
        boolean placedByItself = !settings.text(Setting.ROOT.key()).orElse("").equals(environment.text("RMA_ROOT", ""))
                || !settings.text(Setting.RANK.key()).orElse("").equals(environment.text("RMA_RANK", ""));
        // A JVM passes on no descriptor. So a socket is that of a launcher in between, which may use the same numbers.
        int generations = InheritedDescriptor.isSocket(environment.text("PMI_FD", "")) ? 1 : Integer.MAX_VALUE;
        return !placedByItself && ProcessTree.isTakenByAncestor(environment, generations);
    }

    /** Returns the keys of the settings that third-party providers declare. */
    public static Set<String> pluginKeys() {
        Set<String> keys = new TreeSet<>();
        for (BootstrapProvider provider : ServiceLoader.load(BootstrapProvider.class)) {
            keys.addAll(provider.settingKeys());
        }
        return keys;
    }

    private static String detect(Settings settings, Environment environment) throws IOException {
        // The user meant a root address if one of these is set, even if the others are missing.
        for (Setting setting : List.of(Setting.ROOT, Setting.RANK, Setting.SIZE)) {
            if (settings.text(setting.key()).isPresent()) {
                return "root";
            }
        }
        // PMI comes before PMIx as it needs no native code, and PMI-1 before PMI-2 as every server of both has it.
        if ((environment.has("PMI_FD") || environment.has("PMI_PORT")) && !isPmixNearer(environment)) {
            return environment.text("PMI_VERSION", "1").equals("2") ? "pmi2" : "pmi1";
        }
        if (environment.has("PMIX_NAMESPACE")) {
            return "pmix";
        }
        environment.requireAlone();
        return "none";
    }

    /** Returns whether PMI's variables are left over from outside the launcher that offers PMIx, as under srun --pty. */
    private static boolean isPmixNearer(Environment environment) {
        if (!environment.has("PMIX_NAMESPACE")) {
            return false;
        }
        if (environment.has("PMI_FD") && !InheritedDescriptor.mayBeSocket(environment.text("PMI_FD", ""))) {
            return true;
        }
        List<String> pmi = ProcessTree.sharing(environment, List.of("PMI_FD", "PMI_PORT"), Integer.MAX_VALUE);
        return ProcessTree.sharing(environment, List.of("PMIX_NAMESPACE"), pmi.size())
                        .size()
                < pmi.size();
    }

    /** The job of a process that no launcher started: rank 0 of 1. */
    private record Singleton(int rank, int size) implements Bootstrap {
        static Bootstrap open() {
            return new Singleton(0, 1);
        }

        @Override
        public List<byte[]> allGather(byte[] mine) {
            return List.of(mine.clone());
        }
    }
}
