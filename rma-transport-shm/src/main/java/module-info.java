/** The shared-memory transport, {@code shm}. It is found as a service, and has no API of its own. */
module io.rma4j.transport.shm {
    requires io.rma4j;
    requires org.agrona;

    provides io.rma4j.transport.TransportProvider with
            io.rma4j.transport.shm.ShmProvider;
}
