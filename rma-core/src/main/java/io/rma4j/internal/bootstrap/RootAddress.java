package io.rma4j.internal.bootstrap;

import io.rma4j.Settings;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.internal.config.Setting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Starts a job that has no launcher: rank 0 serves PMI at an address that every rank is told. */
final class RootAddress {

    private RootAddress() {}

    static Bootstrap open(Settings settings, Duration timeout) throws IOException {
        List<String> missing = Stream.of(Setting.ROOT, Setting.RANK, Setting.SIZE, Setting.SECRET)
                .map(Setting::key)
                .filter(key -> settings.text(key).isEmpty())
                .toList();
        if (!missing.isEmpty()) {
            throw new IllegalArgumentException("a job without a launcher also needs " + String.join(" and ", missing));
        }
        String text = settings.text(Setting.ROOT.key()).orElseThrow();
        InetSocketAddress root = PmiConnection.parseAddress(text)
                .orElseThrow(() -> new IllegalArgumentException("setting rma.root is \"" + text
                        + "\", but needs host:port or [IPv6]:port, with a port from 1 to 65535"));
        int rank = settings.number(Setting.RANK.key()).orElseThrow().intValue();
        int size = settings.number(Setting.SIZE.key()).orElseThrow().intValue();
        String secret = settings.text(Setting.SECRET.key()).orElseThrow();
        if (rank >= size) {
            throw new IllegalArgumentException(
                    "setting rma.rank is " + rank + ", but must be below rma.size, which is " + size);
        }
        return rank == 0
                ? serve(root, secret, size, timeout)
                : PmiConnector.ofRoot(root, secret, rank, size, timeout).join(null);
    }

    private static Bootstrap serve(InetSocketAddress root, String secret, int size, Duration timeout)
            throws IOException {
        Optional<InetAddress> own = ownAddress(root.getHostString());
        InetSocketAddress listening = own.map(address -> new InetSocketAddress(address, root.getPort()))
                .orElseGet(() -> new InetSocketAddress(root.getPort()));
        PmiServer server;
        try {
            server = PmiServer.forOneJob(listening, secret, size);
        } catch (IOException e) {
            throw new IOException(
                    "cannot listen at " + PmiConnection.describe(root) + " (rma.root): " + e.getMessage(), e);
        }
        try {
            InetSocketAddress self =
                    new InetSocketAddress(own.orElse(InetAddress.getLoopbackAddress()), root.getPort());
            return PmiConnector.ofRoot(self, secret, 0, size, timeout).join(server);
        } catch (IOException | RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /**
     * Returns the one address at which to listen, if the root names one of ours. Any other name means every interface:
     * it may be a service's virtual address, or resolve to loopback here and to a real address elsewhere.
     */
    private static Optional<InetAddress> ownAddress(String host) throws IOException {
        try {
            InetAddress address =
                    host.equalsIgnoreCase("localhost") ? InetAddress.getByName(host) : InetAddress.ofLiteral(host);
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null
                    ? Optional.of(address)
                    : Optional.empty();
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
