package io.rma4j.bench.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The start of a {@link Checkpoint}: a signature; the format's version, the rows, the columns and the step as ints; and a
 * checksum as a long. Numbers are in native byte order, as the cells are.
 */
public record CheckpointHeader(Plate plate, int step, long checksum) {
    static final int BYTES = 40;

    private static final byte[] SIGNATURE = "rma4j heat plate".getBytes(US_ASCII);
    private static final int VERSION = 1;

    /** Takes the sum of every cell's {@link #term}. */
    static CheckpointHeader of(Plate plate, int step, long sum) {
        return new CheckpointHeader(plate, step, sum + term(-1, step) + term(-2, plate.rows()));
    }

    /** Returns a cell's part of the checksum. The parts add up in any order, so each rank can sum its own. */
    static long term(long cell, long bits) {
        long mixed = (bits + (cell + 1) * 0x9E3779B97F4A7C15L) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 32)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 32);
    }

    static boolean hasSignature(byte[] start) {
        return Arrays.equals(Arrays.copyOf(start, SIGNATURE.length), SIGNATURE);
    }

    /** Takes the first {@link #BYTES} of a file, or all of a shorter one. */
    static CheckpointHeader decode(Path path, byte[] start, long fileSize) {
        if (!hasSignature(start)) {
            throw refusal(path, start.length == 0 ? "it is empty" : "it does not start as a checkpoint does");
        }
        if (start.length < BYTES) {
            throw refusal(path, "it ends within its header");
        }
        ByteBuffer fields =
                ByteBuffer.wrap(start).order(ByteOrder.nativeOrder()).position(SIGNATURE.length);
        int version = fields.getInt();
        if (version == Integer.reverseBytes(VERSION)) {
            throw refusal(path, "it was saved on a machine with the other byte order");
        }
        if (version != VERSION) {
            throw refusal(path, "its format is version " + version + ", and this program reads version " + VERSION);
        }
        int rows = fields.getInt();
        int columns = fields.getInt();
        int step = fields.getInt();
        if (!Plate.isPossible(rows, columns) || step < 0) {
            throw refusal(path, "its header is damaged: " + rows + " x " + columns + " cells after step " + step);
        }
        long due = BYTES + (long) Double.BYTES * rows * columns;
        if (fileSize != due) {
            throw refusal(path, "it has " + fileSize + " bytes, but " + rows + " x " + columns + " cells take " + due);
        }
        return new CheckpointHeader(new Plate(rows, columns), step, fields.getLong());
    }

    static IllegalArgumentException refusal(Path path, String reason) {
        return new IllegalArgumentException("cannot restart from " + path + ": " + reason);
    }

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .order(ByteOrder.nativeOrder())
                .put(SIGNATURE)
                .putInt(VERSION)
                .putInt(plate.rows())
                .putInt(plate.columns())
                .putInt(step)
                .putLong(checksum)
                .array();
    }

    void requireSum(Path path, long sum) {
        if (!equals(of(plate, step, sum))) {
            throw refusal(path, "it is damaged: its content does not match its checksum");
        }
    }
}
