package io.rma4j.transport.shm;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.SharedMemory;
import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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

    private static final ShmPeer[] NO_PEERS = {};

    private final int rank;
    private final int[] peerRanks;
    private final int ringBytes;
    private final int maxFrame;
    private final Store store;
    private final ShmAddress address;
    private final List<ShmAddress> peerAddresses = new ArrayList<>();

    private final @Nullable ShmPeer[] byRank;

    private MappedBlocks blocks;
    private ReceiveBlock block;
    private ShmPeer[] peers = NO_PEERS;
    private volatile @Nullable InputWaiter waiter;

    /** Set once the ranks have found that they cannot open one another's descriptors, and so use linked files. */
    private @Nullable LivenessSockets sockets;

    ShmTransport(TransportContext context, int credentials) throws IOException {
        rank = context.rank();
        peerRanks = carried(context);
        byRank = new ShmPeer[context.size()];
        ringBytes =
                Math.toIntExact(context.settings().number("rma.shm.ring").orElse((long) defaultRing(peerRanks.length)));
        // The cap lets the two copies of a large transfer overlap.
        maxFrame = Math.min(RingWriter.maxFrame(ringBytes), MAX_FRAME);
        store = new Store(context.settings(), new MappingBudget("/proc/sys/vm/max_map_count", peerRanks.length + 1));
        blocks = new MappedBlocks(store, store.freshName(), true);
        block = allocateReceiveBlock(blocks);
        BlockName name = blocks.blockName();
        address = new ShmAddress(
                name.isLinked() ? ProcFiles.UNREACHABLE : credentials, ringBytes, peerRanks.length, name);
    }

    private static int[] carried(TransportContext context) {
        int[] ranks = new int[context.size()];
        int count = 0;
        for (int peer = 0; peer < ranks.length; peer++) {
            if (context.carries(peer)) {
                ranks[count++] = peer;
            }
        }
        return Arrays.copyOf(ranks, count);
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
        for (ShmAddress theirs : peerAddresses) {
            if (theirs.credentials() != address.credentials() || theirs.credentials() == ProcFiles.UNREACHABLE) {
                return false;
            }
        }
        try {
            attachAll();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private void switchToLinked() throws IOException {
        sockets = new LivenessSockets();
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
        if (sockets != null) {
            attachAll();
        }
        waiter = new InputWaiter(block, peers, sockets == null);
    }

    private void attachAll() throws IOException {
        // One thread for all peers: among many ranks on few cores, each new thread waits long for its turn.
        peers = new Uninterrupted<ShmPeer[]>() {
            @Override
            ShmPeer[] work() throws IOException {
                ShmPeer[] attached = new ShmPeer[peerRanks.length];
                for (int i = 0; i < attached.length; i++) {
                    try {
                        attached[i] = attach(peerRanks[i], peerAddresses.get(i));
                    } catch (IOException e) {
                        throw cannotShare(peerRanks[i], e);
                    }
                    byRank[peerRanks[i]] = attached[i];
                }
                return attached;
            }
        }.call();
    }

    private ShmPeer attach(int peer, ShmAddress theirs) throws IOException {
        BlockName name = sockets == null ? theirs.block() : theirs.block().withDescriptor(BlockName.LINKED);
        ReceiveBlock remote = new ReceiveBlock(
                blocks.mapNow(name, ReceiveBlock.bytes(theirs.senders(), ringBytes)), theirs.senders(), ringBytes);
        SocketChannel socket = sockets == null ? null : sockets.connect(store.socket(name));
        if (socket != null && remote.countMapping()) {
            Store.delete(store.file(name));
            Store.delete(store.socket(name));
        }
        RingReader reader = new RingReader(peer, block.ringFrom(peer), maxFrame);
        return new ShmPeer(peer, reader, new RingWriter(remote.ringFrom(rank), maxFrame), remote, name, socket);
    }

    @Override
    public int maxFrame() {
        return maxFrame;
    }

    @Override
    public boolean offer(
            int peer, MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {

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
            if (peer.findsLoss()) {
                wakeUp();
            }
        }
    }

    @Override
    public boolean await(long nanos) {
        InputWaiter started = waiter;
        return started != null && started.await(nanos);
    }

    @Override
    public void wakeUp() {
        InputWaiter started = waiter;
        if (started != null) {
            started.wakeUp();
        }
    }

    @Override
    public Optional<SharedMemory> sharedMemory() {
        return Optional.of(new MappedBlocks(store, store.freshName(), sockets == null));
    }

    @Override
    public void close(boolean orderly) {
        // Each step can be repeated, so that a close which an error has cut short can be finished.
        peers = NO_PEERS;
        InputWaiter started = waiter;
        if (started != null) {
            started.close();
        }
        if (blocks.isOpen() && block.isOpen()) {
            block.markEnded(orderly);
        }
        if (sockets != null) {
            sockets.close();
            Store.delete(store.socket(address.block()));
        }
        blocks.close();
    }
}
