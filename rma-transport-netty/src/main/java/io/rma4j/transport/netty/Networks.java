package io.rma4j.transport.netty;

import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Chooses which of this host's addresses to advertise. */
final class Networks {
    private final List<Local> locals = new ArrayList<>();

    /** An address, and the name of its interface. */
    record Local(String device, InetAddress address) {}

    Networks(List<Local> all) {
        List<Local> ipv6 = new ArrayList<>();
        for (Local local : all) {
            // An IPv6 link-local address is useless without a scope, which means nothing on another host.
            if (!(local.address() instanceof Inet6Address)) {
                locals.add(local);
            } else if (!local.address().isLinkLocalAddress()) {
                ipv6.add(local);
            }
        }
        locals.addAll(ipv6);
    }

    static Networks ofThisHost() throws IOException {
        // Hardware is numbered before the bridges and tunnels that come and go.
        Map<Integer, NetworkInterface> devices = new TreeMap<>();
        for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            // Devices whose numbers are unknown all have -1.
            devices.put(device.getIndex() < 0 ? Integer.MAX_VALUE - devices.size() : device.getIndex(), device);
        }
        List<Local> all = new ArrayList<>();
        for (NetworkInterface device : devices.values()) {
            if (isUp(device)) {
                for (InetAddress address : Collections.list(device.getInetAddresses())) {
                    all.add(new Local(device.getName(), address));
                }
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
        List<InetAddress> found = new ArrayList<>();
        for (Local local : locals) {
            if (!local.address().isLoopbackAddress()) {
                add(found, local);
            }
        }
        return found.isEmpty() ? List.of(InetAddress.getLoopbackAddress()) : found;
    }

    /** Returns the addresses that a value of {@code rma.tcp.network} names, in its order. */
    List<InetAddress> named(String setting) throws IOException {
        List<InetAddress> found = new ArrayList<>();
        for (String item : setting.split(",", -1)) {
            for (Local local :
                    locals.stream().filter(parse(item.strip(), setting)).toList()) {
                add(found, local);
            }
        }
        if (found.isEmpty()) {
            throw new IOException("setting rma.tcp.network is \"" + setting + "\", but this host has only "
                    + locals.stream()
                            .map(local -> local.device() + " " + local.address().getHostAddress())
                            .collect(Collectors.joining(", ")));
        }
        return found;
    }

    private static void add(List<InetAddress> found, Local local) {
        if (found.size() < Endpoints.MAX && !found.contains(local.address())) {
            found.add(local.address());
        }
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
