package io.rma4j.transport.shm;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.SharedMemory;
import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Carries frames over one ring for each ordered pair of ranks on a host.
 *
 * <p>Each rank starts with a nameless receive block. If {@link #connect} finds that the ranks cannot open one another's
 * descriptors, each makes a linked receive block and a socket instead, and {@link #start} maps those.
 */
final class ShmTransport implements Transport {
    private static final int MAX_FRAME = 64 << 10;
    private static final int HOST_BUDGET = 16 << 20;
    private static final int LEAST_DEFAULT_RING = 32 << 10;
    private static final int MOST_DEFAULT_RING = 1 << 20;

    private final int rank;
    private final int[] peerRanks;
    private final int ringBytes;
    private final Store store;
    private final ShmAddress address;
    private final List<ShmAddress> peerAddresses = new ArrayList<>();
    private final LivenessSockets sockets = new LivenessSockets();
    private final @Nullable ShmPeer[] byRank;

    private MappedBlocks blocks;
    private ReceiveBlock block;
    private ShmPeer[] peers = {};
    private boolean linked;
    private boolean closed;

    ShmTransport(TransportContext context, int credentials) throws IOException {
        rank = context.rank();
        peerRanks = IntStream.range(0, context.size()).filter(context::carries).toArray();
        byRank = new ShmPeer[context.size()];
        ringBytes = context.settings()
                .number("rma.shm.ring")
                .map(Math::toIntExact)
                .orElseGet(() -> defaultRing(peerRanks.length));
        store = new Store(context.settings());
        blocks = new MappedBlocks(store, store.freshName(), true);
        block = allocateReceiveBlock(blocks);
        BlockName name = blocks.blockName();
        address = new ShmAddress(
                name.isLinked() ? ProcFiles.UNREACHABLE : credentials, ringBytes, peerRanks.length, name);
    }

    /** Shares a budget among all the host's rings, which a container's default store of 64 MiB can hold. */
    static int defaultRing(int peers) {
        long share = HOST_BUDGET / Math.max(1, peers * (peers + 1L));
        return Math.clamp(Long.highestOneBit(share), LEAST_DEFAULT_RING, MOST_DEFAULT_RING);
    }

    private ReceiveBlock allocateReceiveBlock(MappedBlocks memory) throws IOException {
        try {
            ReceiveBlock made = new ReceiveBlock(
                    memory.allocate(ReceiveBlock.bytes(peerRanks.length, ringBytes)), peerRanks.length, ringBytes);
            made.assign(peerRanks);
            return made;
        } catch (IOException | RuntimeException e) {
            memory.close();
            throw e;
        }
    }

    @Override
    public byte[] address() {
        return address.encode();
    }

    @Override
    public void connect(List<byte[]> addresses) throws IOException {
        for (int peer : peerRanks) {
            peerAddresses.add(checkedAddress(peer, addresses.get(peer)));
        }
        if (!attachNameless()) {
            switchToLinked();
        }
    }

    private ShmAddress checkedAddress(int peer, byte[] bytes) throws IOException {
        try {
            ShmAddress theirs = ShmAddress.decode(bytes);
            if (theirs.ringBytes() != ringBytes) {
                throw new IOException("its rings hold " + Store.size(theirs.ringBytes()) + " but those of rank " + rank
                        + " hold " + Store.size(ringBytes) + "; give every rank the same rma.shm.ring");
            }
            return theirs;
        } catch (IOException e) {
            throw cannotShare(peer, e);
        }
    }

    private static IOException cannotShare(int peer, IOException cause) {
        return new IOException("cannot share memory with rank " + peer + ": " + cause.getMessage(), cause);
    }

    private boolean attachNameless() {
        int credentials = address.credentials();
        if (credentials == ProcFiles.UNREACHABLE
                || peerAddresses.stream().anyMatch(theirs -> theirs.credentials() != credentials)) {
            return peerRanks.length == 0;
        }
        try {
            attachAll();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private void switchToLinked() throws IOException {
        linked = true;
        BlockName name = address.block().withDescriptor(BlockName.LINKED);
        // Should a peer have mapped the first receive block, it must not wait on it for ever.
        block.markEnded(false);
        blocks.close();
        blocks = new MappedBlocks(store, name, false);
        block = allocateReceiveBlock(blocks);
        Path socket = store.socket(name);
        store.sweep(Objects.requireNonNull(socket.getParent()));
        sockets.listen(socket, peerRanks.length);
    }

    @Override
    public void start() throws IOException {
        if (linked) {
            attachAll();
        }
    }

    private void attachAll() throws IOException {
        ShmPeer[] attached = new ShmPeer[peerRanks.length];
        for (int i = 0; i < attached.length; i++) {
            try {
                attached[i] = attach(peerRanks[i], peerAddresses.get(i));
            } catch (IOException e) {
                throw cannotShare(peerRanks[i], e);
            }
            byRank[peerRanks[i]] = attached[i];
        }
        peers = attached;
    }

    private ShmPeer attach(int peer, ShmAddress theirs) throws IOException {
        BlockName name = linked ? theirs.block().withDescriptor(BlockName.LINKED) : theirs.block();
        ReceiveBlock remote = new ReceiveBlock(
                blocks.map(name, ReceiveBlock.bytes(theirs.senders(), ringBytes)), theirs.senders(), ringBytes);
        LivenessCheck liveness = linked ? sockets.connect(store.socket(name)) : descriptorCheck(name);
        if (linked && remote.countMapping()) {
            Store.delete(store.file(name));
            Store.delete(store.socket(name));
        }
        RingReader reader = new RingReader(peer, block.ringFrom(peer), maxFrame());
        return new ShmPeer(peer, reader, new RingWriter(remote.ringFrom(rank)), remote, liveness);
    }

    /** A rank holds its receive block's descriptor until it closes; the file's unique name rules out a reused process id. */
    private static LivenessCheck descriptorCheck(BlockName name) {
        Path descriptor = ProcFiles.path(name.pid(), name.descriptor());
        String fileName = name.fileName();
        return () -> ProcFiles.leadsTo(descriptor, fileName);
    }

    @Override
    public int maxFrame() {
        // The cap lets the two copies of a large transfer overlap.
        return Math.min(RingWriter.maxFrame(ringBytes), MAX_FRAME);
    }

    @Override
    public boolean offer(
            int peer, MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        if ((headLength | bodyLength) < 0 || bodyLength > maxFrame() - headLength) {
            throw new IllegalArgumentException(
                    "a frame of " + headLength + " + " + bodyLength + " bytes is outside the limit of " + maxFrame());
        }
        return peer(peer).offer(head, headLength, body, bodyOffset, bodyLength);
    }

    private ShmPeer peer(int peer) {
        ShmPeer found = byRank[peer];
        if (found == null) {
            throw new IllegalArgumentException("rank " + peer + " does not share memory with rank " + rank);
        }
        return found;
    }

    @Override
    public boolean poll(Receiver receiver) {
        boolean moved = false;
        for (ShmPeer peer : peers) {
            moved |= peer.poll(receiver);
        }
        return moved;
    }

    @Override
    public void monitor(int peer) {
        peer(peer).monitor();
    }

    @Override
    public void tick() {
        for (ShmPeer peer : peers) {
            peer.checkAlive();
        }
    }

    @Override
    public Optional<SharedMemory> sharedMemory() {
        return Optional.of(new MappedBlocks(store, store.freshName(), !linked));
    }

    @Override
    public void close(boolean orderly) {
        if (closed) {
            return;
        }
        closed = true;
        peers = new ShmPeer[0];
        if (blocks.isOpen()) {
            block.markEnded(orderly);
        }
        sockets.close();
        if (linked) {
            Store.delete(store.socket(address.block()));
        }
        blocks.close();
    }
}
