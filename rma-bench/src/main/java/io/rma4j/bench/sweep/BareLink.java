package io.rma4j.bench.sweep;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** The plainest way to move bytes from rank 0's own memory to rank 1's, and to learn that they have arrived. */
interface BareLink extends AutoCloseable {
    /** Opens a link of the job's kind: shared memory if the ranks have it, and else a socket. Collective. */
    static BareLink open(Communicator world) throws IOException {
        Window window = world.allocate(JAVA_BYTE, world.rank() == 0 ? Shared.PIECE : 1);
        if (window.mapped(1 - world.rank()).isPresent()) {
            return new Shared(world, window, window.mapped(0).orElseThrow());
        }
        window.free();
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0))) {
            int port = world.allReduceInt(world.rank() * server.socket().getLocalPort(), Op.SUM);
            SocketChannel socket =
                    world.rank() == 0 ? SocketChannel.open(new InetSocketAddress(loopback, port)) : server.accept();
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
            return new Socket(world.rank(), socket, ByteBuffer.allocateDirect(1));
        }
    }

    boolean isShared();

    /** Both ranks call it, with native memory of one size. */
    void transfer(MemorySegment data);

    @Override
    void close() throws IOException;

    /** Rank 0 copies a piece in, and after a barrier rank 1 copies it out. */
    record Shared(Communicator world, Window window, MemorySegment memory) implements BareLink {
        static final long PIECE = 1 << 20;

        @Override
        public boolean isShared() {
            return true;
        }

        @Override
        public void transfer(MemorySegment data) {
            for (long done = 0; done < data.byteSize(); done += PIECE) {
                long bytes = Math.min(PIECE, data.byteSize() - done);
                if (world.rank() == 0) {
                    MemorySegment.copy(data, done, memory, 0, bytes);
                }
                world.barrier();
                if (world.rank() == 1) {
                    MemorySegment.copy(memory, 0, data, done, bytes);
                }
                world.barrier();
            }
        }

        @Override
        public void close() {
            window.free();
        }
    }

    /** Rank 0 writes to a socket that does not block, and rank 1 answers with one byte. */
    record Socket(int rank, SocketChannel channel, ByteBuffer answer) implements BareLink {
        @Override
        public boolean isShared() {
            return false;
        }

        @Override
        public void transfer(MemorySegment data) {
            move(data.asByteBuffer(), rank == 0);
            move(answer.clear(), rank == 1);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }

        private void move(ByteBuffer buffer, boolean write) {
            try {
                while (buffer.hasRemaining()) {
                    if ((write ? channel.write(buffer) : channel.read(buffer)) < 0) {
                        throw new EOFException("the other rank closed its socket");
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
