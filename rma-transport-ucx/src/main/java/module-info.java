/** The transport over UCX, {@code ucx}. It is found as a service, has no API of its own, and needs native access. */
module io.rma4j.transport.ucx {
    requires io.rma4j;

    provides io.rma4j.transport.TransportProvider with
            io.rma4j.transport.ucx.UcxProvider;
}
