package io.rma4j.transport.netty;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import java.io.IOException;

/** Provides the transport named {@code tcp}. */
public final class TcpProvider implements TransportProvider {
    /** Makes the provider; {@link java.util.ServiceLoader} calls this. */
    public TcpProvider() {}

    @Override
    public String name() {
        return "tcp";
    }

    @Override
    public Transport open(TransportContext context) throws IOException {

        return new TcpTransport(context);
    }
}
