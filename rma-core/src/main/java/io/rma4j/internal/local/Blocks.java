package io.rma4j.internal.local;

import io.rma4j.transport.SharedMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** The memory that the threads of one job share. A block is freed when the last rank that mapped it lets go. */
public final class Blocks {
    private static final long PAGE = 4096;

    private static final class Block {
        final Arena arena;
        final MemorySegment memory;
        int users = 1;

        Block(Arena arena, MemorySegment memory) {
            this.arena = arena;
            this.memory = memory;
        }
    }

    private final Map<Long, Block> named = new HashMap<>();
    private long nextName;

    public synchronized SharedMemory newView() {
        return new View(nextName++);
    }

    private final class View implements SharedMemory {
        private final long name;
        private final ArrayDeque<Block> held = new ArrayDeque<>();

        View(long name) {
            this.name = name;
        }

        @Override
        @SuppressWarnings("MustBeClosedChecker") // Its last user closes it.
        public MemorySegment allocate(long bytes) throws IOException {
            Arena arena = Arena.ofShared();
            Block block;
            try {
                block = new Block(arena, arena.allocate(bytes, PAGE));
            } catch (OutOfMemoryError e) {
                throw new IOException("cannot allocate " + bytes + " bytes of native memory", e);
            }
            held.add(block);
            synchronized (Blocks.this) {
                named.put(name, block);
            }
            return block.memory;
        }

        @Override
        public byte[] name() {
            return ByteBuffer.allocate(Long.BYTES).putLong(name).array();
        }

        @Override
        public MemorySegment map(byte[] peerName, long bytes) throws IOException {
            synchronized (Blocks.this) {
                Block block = named.get(ByteBuffer.wrap(peerName).getLong());
                if (block == null) {
                    throw new IOException("its owner has let go of it");
                }
                block.users++;
                held.add(block);
                return block.memory.asSlice(0, bytes);
            }
        }

        @Override
        public void unlink() {
            synchronized (Blocks.this) {
                named.remove(name);
            }
        }

        @Override
        public void close() {
            synchronized (Blocks.this) {
                named.remove(name);
                while (!held.isEmpty()) {
                    Block block = held.getFirst();
                    if (block.users == 1) {
                        block.arena.close();
                    }
                    block.users--;
                    held.removeFirst();
                }
            }
        }
    }
}
