package io.rma4j.transport.netty;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A rank's address: the protocol's version, then the places where it listens, best first. */
final class Endpoints {
    static final int MAX = 16;

    private static final int IPV4_BYTES = 4;
    private static final int IPV6_BYTES = 16;

    private Endpoints() {}

    static byte[] encode(List<InetSocketAddress> endpoints) {
        ByteBuffer out = ByteBuffer.allocate(Short.BYTES + endpoints.size() * (1 + IPV6_BYTES + Character.BYTES));
        out.putShort(Frames.VERSION);
        for (InetSocketAddress endpoint : endpoints) {
            byte[] host = endpoint.getAddress().getAddress();
            out.put((byte) host.length).put(host).putChar((char) endpoint.getPort());
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    static List<InetSocketAddress> decode(byte[] address) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(address);
        require(in.remaining() > Short.BYTES && in.getShort() == Frames.VERSION);
        List<InetSocketAddress> endpoints = new ArrayList<>();
        while (in.hasRemaining()) {
            int length = in.get();
            require((length == IPV4_BYTES || length == IPV6_BYTES) && in.remaining() >= length + Character.BYTES);
            require(endpoints.size() < MAX);
            byte[] host = new byte[length];
            in.get(host);
            endpoints.add(new InetSocketAddress(InetAddress.getByAddress(host), in.getChar()));
        }
        return List.copyOf(endpoints);
    }

    private static void require(boolean met) throws IOException {
        if (!met) {
            throw new IOException("its address is not one of TCP protocol " + Frames.VERSION
                    + "; give every rank the same version of rma4j");
        }
    }

    static ProtocolFamily family(InetAddress address) {
        return address instanceof Inet4Address ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6;
    }

    static String describe(InetSocketAddress endpoint) {
        InetAddress address = endpoint.getAddress();
        String host = address.getHostAddress();
        return (address instanceof Inet4Address ? host : "[" + host + "]") + ":" + endpoint.getPort();
    }
}
