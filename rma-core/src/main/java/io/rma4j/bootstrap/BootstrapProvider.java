package io.rma4j.bootstrap;

import io.rma4j.Settings;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** Recognises a launcher. Providers are found by {@link java.util.ServiceLoader}, and asked before the built-in ones. */
public interface BootstrapProvider {
    /**
     * Connects to the launcher that started this process.
     *
     * @return nothing if this provider's launcher did not start it
     * @throws IOException if it did, but cannot be reached
     */
    Optional<Bootstrap> open(Settings settings) throws IOException;

    /** Returns the keys of this provider's own settings, each starting with {@code rma.}. */
    default Set<String> settingKeys() {
        return Set.of();
    }
}
