package io.rma4j.transport;

import java.io.IOException;
import java.util.Set;

/** Makes transports of one kind. Providers are found by {@link java.util.ServiceLoader}. */
public interface TransportProvider {
    /** Returns the value of {@code rma.transport} that selects this provider. */
    String name();

    /**
     * Opens one rank's transport. It must not wait for other ranks.
     *
     * @throws IOException if a resource is missing; the message should say which, and the way out
     */
    Transport open(TransportContext context) throws IOException;

    /** Returns the keys of this provider's own settings, each starting with {@code rma.}. */
    default Set<String> settingKeys() {
        return Set.of();
    }
}
