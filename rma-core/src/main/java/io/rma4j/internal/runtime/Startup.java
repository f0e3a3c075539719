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
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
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
    private static final int RANDOM = 4;

    private final Bootstrap bootstrap;
    private final Config config;
    private final Providers providers;
    private final int rank;
    private final String choice;

    /** The transports that this rank has opened: one, or the one for its host and then the one for beyond. */
    private final List<Transport> opened = new ArrayList<>();

    private @Nullable Transport near;
    private @Nullable Transport far;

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
                    startup.opened.forEach(transport -> transport.close(false));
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
        List<List<byte[]>> identities = Rounds.exchange(bootstrap, RANDOM + 1, this::introduce);
        Hosts hosts = Hosts.named(texts(identities, HOST));
        List<List<byte[]>> addresses = Rounds.exchange(bootstrap, 2, () -> open(identities, hosts));
        var _ = Rounds.exchange(bootstrap, 0, () -> connect(addresses));
        for (Transport transport : opened) {
            transport.start();
        }
        List<String> kernels = texts(identities, KERNEL);
        int ranksHere = (int) kernels.stream().filter(kernels.get(rank)::equals).count();
        Links links = new Links(rank, hosts, opened.getFirst(), opened.getLast());
        return new RankRuntime(links, config, new SystemPlatform(ranksHere), bootstrap, ownsJvm);
    }

    private List<byte[]> introduce() {
        providers.checkName(choice);
        RankLocation machine = RankLocation.of(rank, config);
        byte[] random = new byte[rank == 0 ? SECRET_BYTES : 0];
        if (rank == 0) {
            new SecureRandom().nextBytes(random);
        }
        return List.of(
                choice.getBytes(UTF_8),
                machine.host().getBytes(UTF_8),
                machine.kernel().getBytes(UTF_8),
                machine.network().getBytes(UTF_8),
                random);
    }

    private List<byte[]> open(List<List<byte[]>> identities, Hosts hosts) throws IOException {
        checkChoice(texts(identities, TRANSPORT), hosts);
        boolean loopback = texts(identities, NETWORK).stream().distinct().count() == 1;
        byte[] secret = secret(identities.getFirst().get(RANDOM));
        IntPredicate beside = peer -> hosts.of(peer) == hosts.of(rank);
        if (hosts.ranks() == 1 && (choice.equals(AUTO) || choice.equals(LocalProvider.NAME))) {
            near = keep(new LocalProvider(1).open(new View(rank, 1, beside, loopback, secret, config)));
        } else if (!choice.equals(AUTO)) {
            near = keep(
                    providers.named(choice).open(new View(rank, hosts.ranks(), _ -> true, loopback, secret, config)));
        } else {
            if (hosts.ranksBeside(rank) > 1) {
                near = keep(
                        providers.named("shm").open(new View(rank, hosts.ranks(), beside, loopback, secret, config)));
            }
            if (hosts.count() > 1) {
                far = keep(providers
                        .named("tcp")
                        .open(new View(rank, hosts.ranks(), beside.negate(), loopback, secret, config)));
            }
        }
        return List.of(near == null ? new byte[0] : near.address(), far == null ? new byte[0] : far.address());
    }

    private void checkChoice(List<String> choices, Hosts hosts) {
        for (int other = 0; other < choices.size(); other++) {
            if (!choices.get(other).equals(choice)) {
                throw new IllegalArgumentException("rank " + rank + ": setting rma.transport is " + choice
                        + " here, but " + choices.get(other) + " at rank " + other);
            }
        }
        if (choice.equals("shm") && hosts.count() > 1) {
            throw new IllegalArgumentException("rank " + rank + ": setting rma.transport is shm, but the ranks are on "
                    + hosts.count() + " hosts; use auto or tcp");
        }
    }

    private List<byte[]> connect(List<List<byte[]>> addresses) throws IOException {
        if (near != null) {
            near.connect(addresses.stream().map(List::getFirst).toList());
        }
        if (far != null) {
            far.connect(addresses.stream().map(List::getLast).toList());
        }
        return List.of();
    }

    private Transport keep(Transport transport) {
        opened.add(transport);
        return transport;
    }

    /** Mixes in {@code rma.secret}, so that whoever reads the bootstrap's traffic still does not know the result. */
    private byte[] secret(byte[] random) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(random);
            return digest.digest(config.text(Setting.SECRET.key()).orElse("").getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }

    private static List<String> texts(List<List<byte[]>> all, int field) {
        return all.stream().map(fields -> new String(fields.get(field), UTF_8)).toList();
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared, and gives out copies.
    private record View(
            int rank, int size, IntPredicate carried, boolean isLoopbackEnough, byte[] key, Settings settings)
            implements TransportContext {
        @Override
        public boolean carries(int peer) {
            return peer != rank && carried.test(peer);
        }

        @Override
        public byte[] secret() {
            return key.clone();
        }
    }
}
