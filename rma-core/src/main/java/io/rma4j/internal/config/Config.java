package io.rma4j.internal.config;

import io.rma4j.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;

/** The checked settings of one job: explicit values, else system properties, else the environment, else defaults. */
public final class Config implements Settings {
    /** Tells the comparison with native MPI where its libraries are; that tool's ranks inherit it. */
    private static final String COMPARISON_VARIABLE = "RMA_PEERS";

    private final Map<String, String> values;

    private Config(Map<String, String> values) {
        this.values = values;
    }

    /** Reads this process's settings. {@code pluginKeys} are those that third-party providers declare. */
    public static Config load(Map<String, String> explicit, Set<String> pluginKeys) {
        return load(explicit, pluginKeys, System.getProperties(), System.getenv());
    }

    /** Reads settings from the given sources. */
    public static Config load(
            Map<String, String> explicit,
            Set<String> pluginKeys,
            Properties properties,
            Map<String, String> environment) {
        Set<String> known = new HashSet<>(pluginKeys);
        Map<String, String> values = new HashMap<>();
        for (Setting setting : Setting.values()) {
            known.add(setting.key());
            String fallback = setting.fallback();
            if (fallback != null) {
                values.put(setting.key(), fallback);
            }
        }
        for (String name : environment.keySet()) {
            String value = name.startsWith("RMA_") ? environment.getOrDefault(name, "") : "";
            if (!value.isBlank() && !name.equals(COMPARISON_VARIABLE)) {
                put(values, known, name.toLowerCase(Locale.ROOT).replace('_', '.'), value, " (from " + name + ")");
            }
        }
        for (String key : properties.stringPropertyNames()) {
            if (key.startsWith("rma.")) {
                put(values, known, key, properties.getProperty(key, ""), " (a system property)");
            }
        }
        for (Map.Entry<String, String> given : explicit.entrySet()) {
            put(values, known, given.getKey(), given.getValue(), "");
        }
        Config config = new Config(Map.copyOf(values));
        for (Setting setting : Setting.values()) {
            String value = values.get(setting.key());
            try {
                if (value != null && !value.equals(setting.fallback())) {
                    setting.check(value);
                }
            } catch (IllegalArgumentException expected) {
                throw config.refusal(setting.key(), expected);
            }
        }
        return config;
    }

    private static void put(Map<String, String> values, Set<String> known, String key, String value, String source) {
        if (!known.contains(key)) {
            throw new IllegalArgumentException("unknown setting " + key + source + "; the settings are "
                    + String.join(", ", new TreeSet<>(known)));
        }
        values.put(key, value.strip());
    }

    @Override
    public Optional<String> text(String key) {
        return Optional.ofNullable(values.get(key));
    }

    @Override
    public Optional<Long> number(String key) {
        try {
            return values.containsKey(key) ? Optional.of(Values.number(values.get(key))) : Optional.empty();
        } catch (IllegalArgumentException expected) {
            throw refusal(key, expected);
        }
    }

    @Override
    public Optional<Duration> duration(String key) {
        try {
            return values.containsKey(key) ? Optional.of(Values.duration(values.get(key))) : Optional.empty();
        } catch (IllegalArgumentException expected) {
            throw refusal(key, expected);
        }
    }

    private IllegalArgumentException refusal(String key, IllegalArgumentException expected) {
        return new IllegalArgumentException(
                "setting " + key + " is \"" + values.get(key) + "\", but needs " + expected.getMessage(), expected);
    }
}
