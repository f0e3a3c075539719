package io.rma4j.internal.runtime;

import io.rma4j.internal.local.LocalProvider;
import io.rma4j.transport.Receiver;
import io.rma4j.transport.RemoteMemory;
import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A transport between threads whose frames and RDMA transfers are late by turns, so that either can pass the other. */
final class UnorderedRdma implements TransportProvider {
    static final int THRESHOLD = 64;

    final AtomicInteger transfers = new AtomicInteger();
    final Queue<String> violations = new ConcurrentLinkedQueue<>();
    final Map<Integer, Registration> registrations = new ConcurrentHashMap<>();
    volatile boolean refusesRegistration;
    volatile int unreachablePeer = -1;

    private final LocalProvider frames;
    private final AtomicInteger keys = new AtomicInteger();

    record Registration(MemorySegment memory, Runnable beforeFree) {}

    UnorderedRdma(int ranks) {
        frames = new LocalProvider(ranks);
    }

    @Override
    public String name() {
        return "unordered";
    }

    @Override
    public Transport open(TransportContext context) throws IOException {
        return new Late(frames.open(context), new SplittableRandom(context.rank()));
    }

    private final class Late implements Transport {
        private final Transport inner;
        private final SplittableRandom random;
        private int pollsToSkip;

        Late(Transport inner, SplittableRandom random) {
            this.inner = inner;
            this.random = random;
        }

        @Override
        public byte[] address() {
            return inner.address();
        }

        @Override
        public void connect(List<byte[]> addresses) throws IOException {
            inner.connect(addresses);
        }

        @Override
        public int maxFrame() {
            return inner.maxFrame();
        }

        @Override
        public boolean offer(int peer, MemorySegment head, int headLength, MemorySegment body, long at, int length) {
            return inner.offer(peer, head, headLength, body, at, length);
        }

        /** It pauses between any two frames. */
        @Override
        public boolean poll(Receiver receiver) {
            if (pollsToSkip > 0) {
                pollsToSkip--;
                return true;
            }
            return inner.poll(new Receiver() {
                @Override
                public boolean onFrame(int peer, MemorySegment buffer, long offset, int length) {
                    pollsToSkip = pollsToSkip == 0 && random.nextInt(3) == 0 ? random.nextInt(100) : pollsToSkip;
                    return pollsToSkip == 0 && receiver.onFrame(peer, buffer, offset, length);
                }

                @Override
                public void onLost(int peer, String reason) {
                    receiver.onLost(peer, reason);
                }
            });
        }

        @Override
        public void monitor(int peer) {
            inner.monitor(peer);
        }

        @Override
        public Optional<RemoteMemory> remoteMemory() {
            return Optional.of(new Memory(this));
        }

        @Override
        public void close(boolean orderly) {
            inner.close(orderly);
        }
    }

    private final class Memory implements RemoteMemory {
        private final Late transport;
        private final int ownKey = keys.incrementAndGet();

        Memory(Late transport) {
            this.transport = transport;
        }

        @Override
        public long threshold() {
            return THRESHOLD;
        }

        @Override
        public byte[] register(MemorySegment memory, Runnable beforeFree) throws IOException {
            if (refusesRegistration) {
                throw new IOException("no memory can be locked");
            }
            registrations.put(ownKey, new Registration(memory, beforeFree));
            return ByteBuffer.allocate(Integer.BYTES).putInt(ownKey).array();
        }

        @Override
        public Transfer put(int peer, byte[] key, long offset, MemorySegment source) {
            return late(peer, key, remote -> MemorySegment.copy(source, 0, remote, offset, source.byteSize()));
        }

        @Override
        public Transfer get(int peer, byte[] key, long offset, MemorySegment destination) {
            return late(
                    peer, key, remote -> MemorySegment.copy(remote, offset, destination, 0, destination.byteSize()));
        }

        private Transfer late(int peer, byte[] key, Consumer<MemorySegment> copy) {
            if (peer == unreachablePeer) {
                return null;
            }
            int[] callsToSkip = {transport.random.nextBoolean() ? 0 : transport.random.nextInt(40)};
            return () -> {
                if (callsToSkip[0]-- > 0) {
                    transport.pollsToSkip++;
                    return false;
                }
                Registration target = registrations.get(ByteBuffer.wrap(key).getInt());
                if (target == null) {
                    violations.add("a transfer reaches memory that is not registered");
                } else {
                    copy.accept(target.memory());
                }
                transfers.incrementAndGet();
                return true;
            };
        }

        @Override
        public void close() {
            Registration own = registrations.remove(ownKey);
            if (own != null && !own.memory().scope().isAlive()) {
                violations.add("memory is freed while it is registered");
            }
        }
    }
}
