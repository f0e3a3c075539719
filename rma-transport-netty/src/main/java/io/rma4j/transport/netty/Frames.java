package io.rma4j.transport.netty;

import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** A frame on the wire: a long in native byte order, with a length above a versioned marker, and that many bytes. */
final class Frames {
    static final short VERSION = 1;
    static final int HEADER = 8;

    /** A MiB, with room for a head beside it, so that round sizes split with no small remainder. */
    static final int MAX_LENGTH = (1 << 20) + 256;

    /** In place of a length: the sender has closed in good order, and nothing follows. */
    static final int GOODBYE = -1;

    private static final int MARKER = 0x726d_0000 | VERSION;

    private Frames() {}

    static void putHeader(ByteBuffer bytes, int at, int length) {
        bytes.putLong(at, (long) length << Integer.SIZE | MARKER);
    }

    static int checkedLength(ByteBuffer bytes, int at) throws ProtocolException {
        long header = bytes.getLong(at);
        int length = (int) (header >> Integer.SIZE);
        if ((int) header != MARKER || length < GOODBYE || length > MAX_LENGTH) {
            throw new ProtocolException("it sent bytes that are not a frame of protocol " + VERSION);
        }
        return length;
    }
}
