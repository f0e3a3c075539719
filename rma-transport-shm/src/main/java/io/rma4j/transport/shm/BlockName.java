package io.rma4j.transport.shm;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Names a block of shared memory. It holds only numbers, so a peer cannot make it point at any file but one of ours.
 *
 * @param space the owner's {@link ProcFiles#processSpace}
 * @param descriptor by which the owner holds the deleted file, or {@link #LINKED} if the file is in the folder
 */
record BlockName(int space, long pid, long unique, int descriptor) {
    static final int BYTES = 24;
    static final int LINKED = -1;
    static final String PREFIX = "rma4j-";
    static final String SOCKET_SUFFIX = ".sock";

    static BlockName decode(byte[] bytes) throws IOException {
        if (bytes.length == BYTES) {
            ByteBuffer in = ByteBuffer.wrap(bytes);
            BlockName name = new BlockName(in.getInt(), in.getLong(), in.getLong(), in.getInt());
            if (name.pid > 0 && name.descriptor >= LINKED) {
                return name;
            }
        }
        throw new IOException("a peer sent " + bytes.length + " bytes that do not name a block of shared memory");
    }

    /** Reads the name of a block's file or socket. It uses no regular expression, which would slow the start. */
    static Optional<BlockName> ofFile(String fileName) {
        String bare = fileName.endsWith(SOCKET_SUFFIX)
                ? fileName.substring(0, fileName.length() - SOCKET_SUFFIX.length())
                : fileName;
        String[] parts = bare.split("-", -1);
        if (parts.length != 4) {
            return Optional.empty();
        }
        try {
            BlockName name = new BlockName(
                    HexFormat.fromHexDigits(parts[1]),
                    Long.parseLong(parts[2]),
                    HexFormat.fromHexDigitsToLong(parts[3]),
                    LINKED);
            return name.fileName().equals(bare) ? Optional.of(name) : Optional.empty();
        } catch (IllegalArgumentException notOurs) {
            return Optional.empty();
        }
    }

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putInt(space)
                .putLong(pid)
                .putLong(unique)
                .putInt(descriptor)
                .array();
    }

    BlockName withDescriptor(int number) {
        return new BlockName(space, pid, unique, number);
    }

    boolean isLinked() {
        return descriptor == LINKED;
    }

    String fileName() {
        HexFormat hex = HexFormat.of();
        return PREFIX + hex.toHexDigits(space) + "-" + pid + "-" + hex.toHexDigits(unique);
    }
}
