package io.rma4j.internal.file.collective;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.Communicator;
import io.rma4j.Window;
import io.rma4j.internal.file.collective.CollectiveFileCall.Reports;
import io.rma4j.internal.file.request.Direction;
import io.rma4j.internal.file.request.FileAccess;
import io.rma4j.internal.file.request.FileView;
import io.rma4j.internal.file.request.Hint;
import io.rma4j.internal.file.request.Hints;
import io.rma4j.internal.file.request.Realms;
import io.rma4j.internal.file.request.RoundBuilder;
import io.rma4j.internal.file.request.UserBuffer;
import io.rma4j.internal.file.storage.Sieve;
import io.rma4j.internal.file.storage.Storage;
import io.rma4j.internal.type.ShapeCodec;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Collective access through aggregators, and what it keeps from call to call: the clients' views, the window and
 * persistent realms.
 *
 * <p>Each step is one all-to-all, in which aggregators announce a round: to each client a byte count and a place in their
 * window. Rounds alternate between two slots there, so that clients fill or drain one while the aggregator is at the
 * file with the other. The all-to-all also tells an aggregator that its clients are done with the round before.
 */
public final class TwoPhase implements AutoCloseable {
    /** In place of a byte count: this rank has no more rounds. */
    private static final long FINISHED = -1;
    /** In place of a byte count: this rank has failed. */
    private static final long FAILED = -2;

    private static final int VIEW_TAG = 0;
    private static final int DISPLACEMENT = 0;
    private static final int ENCODED_SIZE = 1;

    private final Communicator ranks;
    private final Storage storage;
    private final Hints hints;
    private final List<Integer> aggregators;
    private final boolean oneHost;
    /** This rank's index among the aggregators, or -1. */
    private final int index;

    private @Nullable List<FileView> views;
    private @Nullable Realms persistentRealms;
    private volatile @Nullable Window window;
    private long capacity;

    public TwoPhase(Communicator ranks, Storage storage, Hints hints, List<Integer> aggregators, boolean oneHost) {
        this.ranks = ranks;
        this.storage = storage;
        this.hints = hints;
        this.aggregators = aggregators;
        this.oneHost = oneHost;
        index = aggregators.indexOf(ranks.rank());
    }

    public boolean suits(AccessPattern pattern) {
        return pattern.favoursAggregation(hints, oneHost);
    }

    public void forgetViews() {
        views = null;
    }

    /** Collective. A failure in the last round is left in {@code call}, for the ranks to agree on. */
    public void move(CollectiveFileCall call, AccessPattern pattern, FileView view, UserBuffer memory) {
        List<FileView> clientViews = shareViews(call, view);
        Window exchange = windowFor(pattern.totalBytes(hints.get(Hint.BUFFER_SIZE)));
        Realms realms = realmsFor(pattern);
        Direction direction = pattern.direction();
        FileAccess access = pattern.accessOf(ranks.rank(), view);
        try (AggregatorClient client = new AggregatorClient(exchange, direction, access, memory, realms, aggregators);
                Sieve sieve = new Sieve(storage, direction, hints, hints.get(Hint.BUFFER_SIZE))) {
            Aggregator aggregator = null;
            if (index >= 0) {
                List<FileAccess> accesses = IntStream.range(0, ranks.size())
                        .mapToObj(rank -> pattern.accessOf(rank, clientViews.get(rank)))
                        .toList();
                boolean oneBlock = direction == Direction.WRITE && hints.sieving(direction) != Hint.NEVER;
                RoundBuilder builder = new RoundBuilder(accesses, realms, index, capacity, oneBlock);
                aggregator = new Aggregator(builder, sieve, direction, exchange.local(), client, ranks.rank(), index);
            }
            runRounds(call, client, aggregator);
        }
    }

    @Override
    public void close() {
        Window open = window;
        if (open != null) {
            open.close();
        }
    }

    private void runRounds(CollectiveFileCall call, AggregatorClient client, @Nullable Aggregator aggregator) {
        long[] announced = new long[2 * ranks.size()];
        long[] received = new long[announced.length];
        do {
            Arrays.fill(announced, FINISHED);
            call.attempt(aggregator == null ? client::precompute : () -> aggregator.beginRound(announced));
            if (call.hasFailed()) {
                Arrays.fill(announced, FAILED);
            }
            ranks.allToAll(MemorySegment.ofArray(announced), MemorySegment.ofArray(received));
            for (int rank = 0; rank < ranks.size(); rank++) {
                if (received[2 * rank] == FAILED) {
                    throw call.failureOf(rank);
                }
            }
            call.attempt(() -> serve(client, received));
            client.flush();
            if (aggregator != null) {
                call.attempt(aggregator::finishPreviousRound);
            }
        } while (!haveFinished(received));
    }

    private boolean haveFinished(long[] received) {
        for (int rank : aggregators) {
            if (received[2 * rank] != FINISHED) {
                return false;
            }
        }
        return true;
    }

    /** Each client starts at another aggregator, so that they do not all queue at the first. */
    private void serve(AggregatorClient client, long[] received) {
        for (int i = 0; i < aggregators.size(); i++) {
            int next = (ranks.rank() + i) % aggregators.size();
            int rank = aggregators.get(next);
            if (next != index && received[2 * rank] > 0) {
                client.exchange(next, received[2 * rank], received[2 * rank + 1]);
            }
        }
    }

    /** Sends this rank's view to each aggregator, once. Returns all ranks' views there, and none elsewhere. */
    private List<FileView> shareViews(CollectiveFileCall call, FileView view) {
        if (views != null) {
            return views;
        }
        byte[] mine = call.attempt(() -> ShapeCodec.encode(view.type()), new byte[0]);
        Reports reports = call.agree(view.displacement(), mine.length);
        List<FileView> received = new ArrayList<>();
        for (int aggregator : aggregators) {
            if (aggregator != ranks.rank()) {
                ranks.send(aggregator, VIEW_TAG, MemorySegment.ofArray(mine));
                continue;
            }
            for (int rank = 0; rank < ranks.size(); rank++) {
                received.add(rank == aggregator ? view : receiveView(call, rank, reports));
            }
        }
        call.agree();
        views = received;
        return received;
    }

    private FileView receiveView(CollectiveFileCall call, int rank, Reports reports) {
        byte[] encoded = new byte[Math.clamp(reports.get(rank, ENCODED_SIZE), 0, ShapeCodec.MAX_BYTES)];
        ranks.receive(rank, VIEW_TAG, MemorySegment.ofArray(encoded));
        return call.attempt(
                () -> FileView.checked(reports.get(rank, DISPLACEMENT), ShapeCodec.decode(encoded), false),
                FileView.PLAIN);
    }

    /** The window grows by doubling up to the buffer size, so that small accesses reserve little. */
    private Window windowFor(long roundBytes) {
        Window current = window;
        if (current != null && roundBytes <= capacity) {
            return current;
        }
        if (current != null) {
            current.close();
            window = null;
        }
        long wanted = Math.min(hints.get(Hint.BUFFER_SIZE), Math.max(roundBytes, 2 * capacity));
        current = ranks.allocate(JAVA_BYTE, index < 0 ? 0 : Aggregator.BUFFERS * wanted);
        window = current;
        capacity = wanted;
        current.lockAll();
        return current;
    }

    private Realms realmsFor(AccessPattern pattern) {
        if (hints.get(Hint.PERSISTENT_REALMS) == 0) {
            return pattern.realms(hints, aggregators.size());
        }
        if (persistentRealms == null) {
            persistentRealms = pattern.realms(hints, aggregators.size());
        }
        return persistentRealms;
    }
}
