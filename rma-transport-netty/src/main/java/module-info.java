/** The TCP transport, {@code tcp}. It is found as a service, and has no API of its own. */
module io.rma4j.transport.netty {
    requires io.netty.common;
    requires io.netty.transport;
    requires io.rma4j;
    requires org.slf4j;

    uses org.slf4j.spi.SLF4JServiceProvider;

    provides io.rma4j.transport.TransportProvider with
            io.rma4j.transport.netty.TcpProvider;
}
