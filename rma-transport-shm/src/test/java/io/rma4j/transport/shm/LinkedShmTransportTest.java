package io.rma4j.transport.shm;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import java.io.IOException;

/** The same promises, between ranks that cannot open one another's descriptors. */
class LinkedShmTransportTest extends ShmTransportTest {
    @Override
    protected Transport open(TransportContext context) throws IOException {
        return new ShmTransport(context, 1 + context.rank() % 2);
    }
}
