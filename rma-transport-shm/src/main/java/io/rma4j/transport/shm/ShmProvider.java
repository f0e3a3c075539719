package io.rma4j.transport.shm;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import java.io.IOException;

/** Provides the transport named {@code shm}. */
public final class ShmProvider implements TransportProvider {
    /** Makes the provider; {@link java.util.ServiceLoader} calls this. */
    public ShmProvider() {}

    @Override
    public String name() {
        return "shm";
    }

    @Override
    public Transport open(TransportContext context) throws IOException {
        return new ShmTransport(context, ProcFiles.credentials());
    }
}
