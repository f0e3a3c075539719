/**
 * The TCP transport, {@code tcp}. It is found as a service, and has no API of its own. It needs Netty's modules only to
 * compile, since its jar holds a copy of the classes that it uses.
 */
module io.rma4j.transport.netty {
    requires static io.netty.common;
    requires static io.netty.transport;
    requires io.rma4j;
    requires org.slf4j;

    provides io.rma4j.transport.TransportProvider with
            io.rma4j.transport.netty.TcpProvider;
}
