package io.rma4j.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rma4j.RmaException;
import io.rma4j.Settings;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.config.Setting;
import io.rma4j.internal.local.LocalProvider;
import io.rma4j.internal.platform.SystemPlatform;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.internal.topology.Links;
import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a rank from its bootstrap to working transports, in three exchanges: who it is, its addresses, its readiness. */
public final class Startup {
    static final String AUTO = "auto";

    private static final int SECRET_BYTES = 32;

    // The fields of the first exchange.
    private static final int TRANSPORT = 0;
    private static final int HOST = 1;
    private static final int KERNEL = 2;
    private static final int NETWORK = 3;
    private static final int AFFINITY = 4;
    private static final int RANDOM = 5;

    private static final int INTRODUCE = 0;
    private static final int OPEN = 1;
    private static final int CONNECT = 2;

    private final Bootstrap bootstrap;
    private final Config config;
    private final Providers providers;
    private final int rank;
    private final String choice;
    private final List<RankLocation> locations = new ArrayList<>();

    /** The transports that this rank has opened: one, or the one for its host and then the one for beyond. */
    private final List<Transport> opened = new ArrayList<>();

    private @Nullable Transport near;
    private @Nullable Transport far;
    private Hosts hosts = new Hosts(new int[0]);

    private Startup(Bootstrap bootstrap, Config config, Providers providers) {
        this.bootstrap = bootstrap;
        this.config = config;
        this.providers = providers;
        this.rank = bootstrap.rank();
        this.choice = config.text(Setting.TRANSPORT.key()).orElseThrow();
    }

    /**
     * Joins a job. The rank owns the bootstrap from here on, also if this throws.
     *
     * @param ownsJvm whether {@code abort} ends the JVM
     */
    public static RankRuntime join(Bootstrap bootstrap, Config config, Providers providers, boolean ownsJvm) {
        Startup startup = new Startup(bootstrap, config, providers);
        RankRuntime joined = null;
        try {
            joined = startup.run(ownsJvm);
            return joined;
        } catch (IOException e) {
            throw new RmaException("rank " + startup.rank + " cannot join the job: " + e.getMessage(), e);
        } finally {
            if (joined == null) {
                try {
                    for (Transport transport : startup.opened) {
                        transport.close(false);
                    }
                } finally {
                    bootstrap.abandon();
                }
            }
        }
    }

    private RankRuntime run(boolean ownsJvm) throws IOException {
        int size = bootstrap.size();
        if (size < 1 || size > Setting.MAX_RANKS || rank < 0 || rank >= size) {
            throw new IllegalArgumentException("the bootstrap gives rank " + rank + " of " + size
                    + ", but a job has 1 to " + Setting.MAX_RANKS + " ranks, numbered from 0");
        }
        List<List<byte[]>> gathered = List.of();
        for (int round = INTRODUCE; round <= CONNECT; round++) {
            List<byte[]> fields;
            try {
                fields = switch (round) {
                    case INTRODUCE -> introduce();
                    case OPEN -> open(gathered);
                    default -> connect(gathered);
                };
            } catch (IOException | RuntimeException e) {
                throw Rounds.fail(bootstrap, e);
            }
            gathered = Rounds.exchange(bootstrap, fields);
        }
        for (Transport transport : opened) {
            transport.start();
        }
        boolean crowded =
                locations.get(rank).isCrowded(locations, Runtime.getRuntime().availableProcessors());
        Links links = new Links(rank, hosts, opened.getFirst(), opened.getLast());
        return new RankRuntime(links, config, new SystemPlatform(crowded, config), bootstrap, ownsJvm);
    }

    private List<byte[]> introduce() {
        providers.checkName(choice);
        RankLocation here = RankLocation.of(rank, config);
        return List.of(
                choice.getBytes(UTF_8),
                here.host().getBytes(UTF_8),
                here.kernel().getBytes(UTF_8),
                here.network().getBytes(UTF_8),
                here.affinity().getBytes(UTF_8),
                rank == 0 ? randomBytes() : new byte[0]);
    }

    private List<byte[]> open(List<List<byte[]>> identities) throws IOException {
        List<String> hostNames = new ArrayList<>();
        boolean loopback = true;
        for (List<byte[]> fields : identities) {
            locations.add(new RankLocation(
                    text(fields, HOST), text(fields, KERNEL), text(fields, NETWORK), text(fields, AFFINITY)));
            hostNames.add(locations.getLast().host());
            loopback &=
                    locations.getLast().network().equals(locations.getFirst().network());
        }
        hosts = Hosts.named(hostNames);
        List<String> names = Providers.names(choice);
        checkChoice(identities, names);
        byte[] random = identities.getFirst().get(RANDOM);
        if (hosts.ranks() == 1 && (names.size() > 1 || choice.equals(LocalProvider.NAME))) {
            near = keep(new LocalProvider(1).open(new View(rank, hosts, true, true, loopback, random, config)));
        } else if (names.size() == 1) {
            near = keep(providers.named(choice).open(new View(rank, hosts, true, true, loopback, random, config)));
        } else {
            if (hosts.ranksBeside(rank) > 1) {
                near = keep(providers
                        .named(names.getFirst())
                        .open(new View(rank, hosts, true, false, loopback, random, config)));
            }
            if (hosts.count() > 1) {
                far = keep(providers
                        .named(names.getLast())
                        .open(new View(rank, hosts, false, true, loopback, random, config)));
            }
        }
        return List.of(near == null ? new byte[0] : near.address(), far == null ? new byte[0] : far.address());
    }

    private void checkChoice(List<List<byte[]>> identities, List<String> names) {
        for (int other = 0; other < identities.size(); other++) {
            String theirs = text(identities.get(other), TRANSPORT);
            if (!Providers.names(theirs).equals(names)) {
                throw new IllegalArgumentException("rank " + rank + ": setting rma.transport is " + choice
                        + " here, but " + theirs + " at rank " + other);
            }
        }
        if (names.getLast().equals("shm") && hosts.count() > 1) {
            throw new IllegalArgumentException("rank " + rank + ": setting rma.transport is " + choice
                    + ", but the ranks are on " + hosts.count() + " hosts; use auto or tcp");
        }
    }

    private List<byte[]> connect(List<List<byte[]>> addresses) throws IOException {
        if (near != null) {
            near.connect(column(addresses, 0));
        }
        if (far != null) {
            far.connect(column(addresses, 1));
        }
        return List.of();
    }

    private Transport keep(Transport transport) {
        opened.add(transport);
        return transport;
    }

    /** Reads the kernel's generator, as {@link SecureRandom} does on Unix after 25 ms of loading its providers. */
    private static byte[] randomBytes() {
        byte[] random = new byte[SECRET_BYTES];
        try (InputStream in = new FileInputStream("/dev/urandom")) {
            if (File.separatorChar == '/' && in.readNBytes(random, 0, SECRET_BYTES) == SECRET_BYTES) {
                return random;
            }
        } catch (IOException _) {
            // This system has no such device.
        }
        new SecureRandom().nextBytes(random);
        return random;
    }

    private static String text(List<byte[]> fields, int field) {
        return new String(fields.get(field), UTF_8);
    }

    private static List<byte[]> column(List<List<byte[]>> all, int field) {
        List<byte[]> column = new ArrayList<>();
        for (List<byte[]> fields : all) {
            column.add(fields.get(field));
        }
        return column;
    }

    /** What a transport sees that carries frames inside this rank's host, beyond it, or both. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared, and gives out copies.
    private record View(
            int rank,
            Hosts hosts,
            boolean inside,
            boolean beyond,
            boolean isLoopbackEnough,
            byte[] random,
            Settings settings)
            implements TransportContext {
        @Override
        public int size() {
            return hosts.ranks();
        }

        @Override
        public boolean carries(int peer) {
            return peer != rank && (hosts.of(peer) == hosts.of(rank) ? inside : beyond);
        }

        /** Mixes in {@code rma.secret}, so that whoever reads the bootstrap's traffic still does not know the result. */
        @Override
        public byte[] secret() {
            Optional<String> shared = settings.text(Setting.SECRET.key());
            if (shared.isEmpty()) {
                return random.clone();
            }
            try {
                MessageDigest digest = MessageDigest.getInstance("SHA-256");
                digest.update(random);
                return digest.digest(shared.get().getBytes(UTF_8));
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException("every JVM has SHA-256", e);
            }
        }
    }
}
