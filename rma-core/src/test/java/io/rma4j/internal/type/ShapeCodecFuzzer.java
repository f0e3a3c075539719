package io.rma4j.internal.type;

/** Any bytes either are refused as an argument error, or give a type that is safe to walk and to send on. */
public final class ShapeCodecFuzzer {
    private ShapeCodecFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        Shape shape;
        try {
            shape = ShapeCodec.decode(input);
        } catch (IllegalArgumentException refused) {
            return;
        }
        if (!ShapeCodec.decode(ShapeCodec.encode(shape)).equals(shape)) {
            throw new AssertionError("encoding changed " + shape);
        }
        // A target checks only the stated range against its window, so no piece may lie outside it.
        Cursor cursor = new Cursor(shape);
        for (long from : new long[] {0, shape.size() / 2, Math.max(0, shape.size() - 64)}) {
            cursor.seek(from);
            for (int i = 0; i < 64 && cursor.position() < shape.size(); i++) {
                if (cursor.run() <= 0
                        || cursor.offset() < shape.lowest()
                        || cursor.run() > shape.highest() - cursor.offset()) {
                    throw new AssertionError("a piece at " + cursor.offset() + " lies outside " + shape);
                }
                cursor.advance(cursor.run());
            }
        }
    }
}
