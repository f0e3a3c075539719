package io.rma4j.transport.ucx;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import java.io.IOException;

/** Provides the transport {@code ucx-emulated}, which uses UCX's puts and gets even on TCP, so that tests reach them. */
public final class EmulatingProvider implements TransportProvider {
    @Override
    public String name() {
        return "ucx-emulated";
    }

    @Override
    public Transport open(TransportContext context) throws IOException {
        return new UcxTransport(UcxPresence.library(), context, true);
    }
}
