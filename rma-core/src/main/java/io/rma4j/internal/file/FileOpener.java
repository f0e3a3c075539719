package io.rma4j.internal.file;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.file.collective.CollectiveFileCall;
import io.rma4j.internal.file.collective.CollectiveFileCall.Reports;
import io.rma4j.internal.file.collective.TwoPhase;
import io.rma4j.internal.file.request.Hint;
import io.rma4j.internal.file.request.Hints;
import io.rma4j.internal.file.storage.ChannelStorage;
import io.rma4j.internal.file.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Opens a file on all ranks or none, and chooses its aggregators. */
public final class FileOpener {
    private static final int FINGERPRINT = 0;
    private static final int HOST_LEADER = 1;
    private static final int RANK_ON_HOST = 2;
    private static final int FILE_IDENTITY = 0;
    private static final String SHARED_ONLY = "the file must be on a file system that all hosts share";

    private final Communicator ranks;
    private final Path path;
    private final Storage.Opener opener;
    private final CollectiveFileCall call;
    private @Nullable Storage storage;
    private boolean created;

    private FileOpener(Communicator ranks, Path path, Storage.Opener opener) {
        this.ranks = ranks;
        this.path = path;
        this.opener = opener;
        call = new CollectiveFileCall(ranks, CollectiveFileCall.Name.OPEN, path);
    }

    /** Opens a file. The mode is computed inside the collective call, so that one rank's bad option fails all. */
    public static OpenFile open(Communicator world, Path path, Supplier<OpenMode> mode, Storage.Opener opener) {
        // A communicator of its own keeps the file's traffic apart from the user's.
        FileOpener attempt = new FileOpener(world.split(0, world.rank()), path, opener);
        try {
            return attempt.open(mode, world instanceof ResourceOwner owner ? owner : null);
        } catch (RuntimeException e) {
            attempt.undo(e);
            throw e;
        }
    }

    private OpenFile open(Supplier<OpenMode> requested, @Nullable ResourceOwner owner) {
        call.attempt(() -> Objects.requireNonNull(path, "path"));
        OpenMode mode = call.attempt(requested::get, new OpenMode(Set.of(), new Hints(Map.of())));
        Reports hosts = compareModes(mode);

        // The others may look for the file only once rank 0 has made it.
        if (ranks.rank() == 0) {
            call.attempt(() -> openHere(mode));
        }
        call.agree();
        if (ranks.rank() != 0) {
            call.attempt(() -> openHere(mode));
        }
        requireOneFilePerHost(hosts);

        Storage opened = Objects.requireNonNull(storage);
        boolean oneHost = hosts.firstToDiffer(HOST_LEADER) < 0;
        if (!oneHost) {
            requireOneFileOnAllHosts(new SameFileCheck(ranks, call, path, opened, mode), hosts);
        }
        TwoPhase twoPhase = new TwoPhase(ranks, opened, mode.hints(), aggregators(hosts, mode.hints()), oneHost);
        OpenFile file = new OpenFile(ranks, path, mode, opened, twoPhase, oneHost, owner);
        if (mode.has(TRUNCATE_EXISTING)) {
            file.setSizeForAll(call, 0);
        }
        if (owner != null) {
            owner.adopt(file);
        }
        return file;
    }

    private Reports compareModes(OpenMode mode) {
        Reports reports;
        try (Communicator host = ranks.splitByHost()) {
            reports = call.agree(mode.fingerprint(), host.allReduceLong(ranks.rank(), Op.MIN), host.rank());
        }
        int differing = reports.firstToDiffer(FINGERPRINT);
        if (differing >= 0) {
            throw new IllegalArgumentException("rank " + differing + " opens " + path
                    + " with other options or hints than rank 0; all ranks must pass the same");
        }
        return reports;
    }

    private void openHere(OpenMode mode) throws IOException {
        try {
            storage = opener.open(path, mode.optionsFor(ranks.rank()));
        } catch (NoSuchFileException e) {
            throw ranks.rank() == 0
                    ? e
                    : new NoSuchFileException(
                            path.toString(),
                            null,
                            "No such file or directory, although rank 0 has opened it; " + SHARED_ONLY);
        }
        created = ranks.rank() == 0 && mode.has(CREATE_NEW);
    }

    /** If ranks had different files, an aggregator would silently write the data of all into its own. */
    private void requireOneFilePerHost(Reports hosts) {
        Reports files =
                call.agree(call.attempt(() -> ChannelStorage.identify(path), "").hashCode());
        for (int rank = 0; rank < ranks.size(); rank++) {
            int leader = (int) hosts.get(rank, HOST_LEADER);
            if (files.get(rank, FILE_IDENTITY) != files.get(leader, FILE_IDENTITY)) {
                throw new IllegalArgumentException("ranks " + leader + " and " + rank
                        + " name different files; all ranks must open the same, here " + path);
            }
        }
    }

    private void requireOneFileOnAllHosts(SameFileCheck check, Reports hosts) {
        int differing = check.firstToDiffer(hosts.get(ranks.rank(), RANK_ON_HOST) == 0);
        if (differing >= 0) {
            throw new IllegalArgumentException("ranks 0 and " + differing
                    + " have different files on their hosts, here " + path + "; " + SHARED_ONLY);
        }
    }

    /** Takes the first rank of each host, then the second of each, and so on. */
    private static List<Integer> aggregators(Reports hosts, Hints hints) {
        long asked = hints.get(Hint.AGGREGATORS);
        long count = asked > 0
                ? asked
                : IntStream.range(0, hosts.ranks())
                        .filter(r -> hosts.get(r, RANK_ON_HOST) == 0)
                        .count();
        return IntStream.range(0, hosts.ranks())
                .boxed()
                .sorted(Comparator.comparingLong(rank -> hosts.get(rank, RANK_ON_HOST)))
                .limit(count)
                .toList();
    }

    private void undo(RuntimeException failure) {
        try (Communicator _ = ranks;
                Storage _ = storage) {
            if (created) {
                Files.deleteIfExists(path);
            }
        } catch (IOException | RuntimeException e) {
            failure.addSuppressed(e);
        }
    }
}
