package io.rma4j.transport.netty;

import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses which of this host's addresses to advertise. */
final class Networks {
    private final List<Local> locals;

    /** An address, and the name of its interface. */
    record Local(String device, InetAddress address) {}

    Networks(List<Local> all) {
        // An IPv6 link-local address is useless without a scope, which means nothing on another host.
        locals = all.stream()
                .filter(local -> !(local.address() instanceof Inet6Address
                        && local.address().isLinkLocalAddress()))
                .sorted(Comparator.comparing(local -> local.address() instanceof Inet6Address))
                .toList();
    }

    static Networks ofThisHost() throws IOException {
        List<NetworkInterface> devices = Collections.list(NetworkInterface.getNetworkInterfaces());
        // Hardware is numbered before the bridges and tunnels that come and go.
        devices.sort(Comparator.comparingInt(NetworkInterface::getIndex));
        List<Local> all = new ArrayList<>();
        for (NetworkInterface device : devices) {
            if (isUp(device)) {
                device.inetAddresses().forEach(address -> all.add(new Local(device.getName(), address)));
            }
        }
        return new Networks(all);
    }

    private static boolean isUp(NetworkInterface device) {
        try {
            return device.isUp();
        } catch (IOException e) {
            return false;
        }
    }

    /** Returns the addresses that another host might reach, or loopback if there are none. */
    List<InetAddress> outward() {
        List<InetAddress> found =
                addresses(locals.stream().filter(local -> !local.address().isLoopbackAddress()));
        return found.isEmpty() ? List.of(InetAddress.getLoopbackAddress()) : found;
    }

    /** Returns the addresses that a value of {@code rma.tcp.network} names, in its order. */
    List<InetAddress> named(String setting) throws IOException {
        List<InetAddress> found = addresses(Stream.of(setting.split(",", -1))
                .map(item -> parse(item.strip(), setting))
                .flatMap(wanted -> locals.stream().filter(wanted)));
        if (found.isEmpty()) {
            throw new IOException("setting rma.tcp.network is \"" + setting + "\", but this host has only "
                    + locals.stream()
                            .map(local -> local.device() + " " + local.address().getHostAddress())
                            .collect(Collectors.joining(", ")));
        }
        return found;
    }

    private static List<InetAddress> addresses(Stream<Local> chosen) {
        return chosen.map(Local::address).distinct().limit(Endpoints.MAX).toList();
    }

    private static Predicate<Local> parse(String item, String setting) {
        int slash = item.indexOf('/');
        if (slash < 0 && !item.isEmpty()) {
            return local -> local.device().equals(item) || isLiteralOf(item, local.address());
        }
        try {
            byte[] network =
                    InetAddress.ofLiteral(item.substring(0, Math.max(slash, 0))).getAddress();
            int prefix = Integer.parseInt(item.substring(slash + 1));
            if (prefix < 0 || prefix > Byte.SIZE * network.length) {
                throw new IllegalArgumentException("a prefix of " + prefix + " bits");
            }
            return local -> contains(network, prefix, local.address().getAddress());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "setting rma.tcp.network is \"" + setting
                            + "\", but needs interfaces or networks between commas, such as ib0,10.1.0.0/16",
                    e);
        }
    }

    private static boolean isLiteralOf(String text, InetAddress address) {
        try {
            return InetAddress.ofLiteral(text).equals(address);
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private static boolean contains(byte[] network, int prefix, byte[] address) {
        BigInteger difference = new BigInteger(1, network).xor(new BigInteger(1, address));
        return network.length == address.length && difference.bitLength() <= Byte.SIZE * network.length - prefix;
    }
}
