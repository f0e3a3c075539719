package io.rma4j.transport.shm;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * What a rank tells its peers.
 *
 * @param credentials its {@link ProcFiles#credentials}
 * @param senders how many rings its receive block has
 * @param block the nameless receive block; if that proves out of reach, a linked file of the same name takes its place
 */
record ShmAddress(int credentials, int ringBytes, int senders, BlockName block) {
    private static final int VERSION = 2;
    private static final int BYTES = 4 * Integer.BYTES + BlockName.BYTES;

    static ShmAddress decode(byte[] bytes) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length != BYTES || in.getInt() != VERSION) {
            throw new IOException("its address is not one of shared-memory protocol " + VERSION
                    + "; give every rank the same version of rma4j");
        }
        int credentials = in.getInt();
        int ringBytes = in.getInt();
        int senders = in.getInt();
        byte[] name = new byte[BlockName.BYTES];
        in.get(name);
        if (senders < 1) {
            throw new IOException("it expects no other rank on its host");
        }
        return new ShmAddress(credentials, ringBytes, senders, BlockName.decode(name));
    }

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putInt(VERSION)
                .putInt(credentials)
                .putInt(ringBytes)
                .putInt(senders)
                .put(block.encode())
                .array();
    }
}
