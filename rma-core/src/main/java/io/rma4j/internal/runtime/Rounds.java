package io.rma4j.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.bootstrap.Bootstrap;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The exchanges of start-up. In each a rank gives some fields or an error, so that one's trouble ends them all. */
final class Rounds {
    /** Changes whenever ranks of two versions could not work together. */
    private static final int PROTOCOL = 2;

    private static final int FAILED = -1;

    private Rounds() {}

    /** Tells the other ranks, in place of this rank's fields, what went wrong, and returns the exception to throw. */
    static RuntimeException fail(Bootstrap bootstrap, Exception cause) {
        RuntimeException problem = cause instanceof RuntimeException unchecked
                ? unchecked
                : new RmaException("rank " + bootstrap.rank() + ": " + cause.getMessage(), cause);
        try {
            var _ = bootstrap.allGather(
                    encode(FAILED, List.of(String.valueOf(cause.getMessage()).getBytes(UTF_8))));
        } catch (IOException | RuntimeException e) {
            problem.addSuppressed(e);
        }
        return problem;
    }

    /** Returns every rank's fields. All give the same number of them. */
    static List<List<byte[]>> exchange(Bootstrap bootstrap, List<byte[]> fields) throws IOException {
        int count = fields.size();
        List<byte[]> all = bootstrap.allGather(encode(count, fields));
        if (all.size() != bootstrap.size()) {
            throw new IOException(
                    "the bootstrap gathered " + all.size() + " values from " + bootstrap.size() + " ranks");
        }
        List<List<byte[]>> decoded = new ArrayList<>();
        for (int rank = 0; rank < all.size(); rank++) {
            decoded.add(decode(rank, all.get(rank), count));
        }
        return decoded;
    }

    private static byte[] encode(int count, List<byte[]> fields) {
        int size = 2 * Integer.BYTES;
        for (byte[] field : fields) {
            size += Integer.BYTES + field.length;
        }
        ByteBuffer bytes = ByteBuffer.allocate(size).putInt(PROTOCOL).putInt(count);
        for (byte[] field : fields) {
            bytes.putInt(field.length).put(field);
        }
        return bytes.array();
    }

    private static List<byte[]> decode(int rank, byte[] encoded, int count) throws IOException {
        try {
            ByteBuffer bytes = ByteBuffer.wrap(encoded);
            int protocol = bytes.getInt();
            if (protocol != PROTOCOL) {
                throw new IOException("rank " + rank + " speaks protocol " + protocol + ", and this rank " + PROTOCOL
                        + "; give every rank the same version of rma4j");
            }
            if (bytes.getInt() == FAILED) {
                throw new RankFailedException(
                        rank, "rank " + rank + " failed during start-up: " + new String(field(bytes), UTF_8), null);
            }
            List<byte[]> fields = new ArrayList<>();
            while (fields.size() < count) {
                fields.add(field(bytes));
            }
            return fields;
        } catch (BufferUnderflowException e) {
            throw new IOException("what rank " + rank + " gave the bootstrap arrived cut short", e);
        }
    }

    private static byte[] field(ByteBuffer bytes) {
        int length = bytes.getInt();
        if (length < 0 || length > bytes.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] field = new byte[length];
        bytes.get(field);
        return field;
    }
}
