package io.rma4j.internal.file.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.CompletionHandler;
import java.nio.channels.FileLock;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Future;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChannelStorageTest {
    private static final Set<OpenOption> OPTIONS = Set.of(CREATE, READ, WRITE);
    private static final int BYTES = 600_000;

    @ParameterizedTest
    @ValueSource(strings = {"confined", "shared", "bytes", "longs"})
    void anyMemoryWorksWhereTheChannelRefusesConfinedBuffers(String kind, @TempDir Path folder) throws IOException {
        byte[] content = new byte[BYTES];
        new Random(1).nextBytes(content);
        Path path = folder.resolve("data");
        try (Arena arena = kind.equals("confined") ? Arena.ofConfined() : Arena.ofShared()) {
            MemorySegment memory = switch (kind) {
                case "bytes" -> MemorySegment.ofArray(new byte[BYTES]);
                case "longs" -> MemorySegment.ofArray(new long[BYTES / Long.BYTES]);
                default -> arena.allocate(BYTES);
            };
            try (Storage storage = open(path)) {
                storage.write(0, memory.copyFrom(MemorySegment.ofArray(content)).asReadOnly());
            }
            assertThat(path).hasBinaryContent(content);

            // The first read meets the refusal, and the second remembers it. Both end early, and leave the rest alone.
            byte[] expected = Arrays.copyOfRange(content, 5, BYTES + 5);
            try (Storage storage = open(path)) {
                for (int read = 0; read < 2; read++) {
                    assertThat(storage.read(5, memory.fill((byte) 0))).isEqualTo(BYTES - 5);
                    assertThat(memory.mismatch(MemorySegment.ofArray(expected))).isEqualTo(-1);
                }
            }
        }
    }

    private static Storage open(Path path) throws IOException {
        var channel = AsynchronousFileChannel.open(path, OPTIONS, new CallerExecutor());
        return new ChannelStorage(new StrictChannel(channel), path, OPTIONS);
    }

    /** Refuses buffers of a confined arena, as the JDK's channel does from version 26. */
    private static final class StrictChannel extends AsynchronousFileChannel {
        private final AsynchronousFileChannel file;

        StrictChannel(AsynchronousFileChannel file) {
            this.file = file;
        }

        private static ByteBuffer checked(ByteBuffer buffer) {
            if (!MemorySegment.ofBuffer(buffer).isAccessibleBy(new Thread(() -> {}))) {
                throw new IllegalArgumentException("confined");
            }
            return buffer;
        }

        @Override
        public Future<Integer> read(ByteBuffer into, long position) {
            return file.read(checked(into), position);
        }

        @Override
        public <A> void read(ByteBuffer into, long position, A note, CompletionHandler<Integer, ? super A> handler) {
            file.read(checked(into), position, note, handler);
        }

        @Override
        public Future<Integer> write(ByteBuffer from, long position) {
            return file.write(checked(from), position);
        }

        @Override
        public <A> void write(ByteBuffer from, long position, A note, CompletionHandler<Integer, ? super A> handler) {
            file.write(checked(from), position, note, handler);
        }

        @Override
        public Future<FileLock> lock(long position, long size, boolean shared) {
            return file.lock(position, size, shared);
        }

        @Override
        public <A> void lock(
                long position, long size, boolean shared, A note, CompletionHandler<FileLock, ? super A> handler) {
            file.lock(position, size, shared, note, handler);
        }

        @Override
        public FileLock tryLock(long position, long size, boolean shared) throws IOException {
            return file.tryLock(position, size, shared);
        }

        @Override
        public long size() throws IOException {
            return file.size();
        }

        @Override
        public AsynchronousFileChannel truncate(long size) throws IOException {
            return file.truncate(size);
        }

        @Override
        public void force(boolean metaData) throws IOException {
            file.force(metaData);
        }

        @Override
        public boolean isOpen() {
            return file.isOpen();
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
