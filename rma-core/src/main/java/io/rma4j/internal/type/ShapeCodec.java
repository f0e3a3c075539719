package io.rma4j.internal.type;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * A type's form on the wire. Every field is a signed variable-length integer.
 *
 * <pre>
 * shape    = version node... END start explicit(0 or 1) [lowerBound extent]
 * node     = RUN element bytes | REPEAT count stride child | SEQUENCE count child (distance child)...
 * </pre>
 *
 * A child is the number of an earlier node, so a shared node travels once and there are no cycles. The last node is the
 * root.
 */
public final class ShapeCodec {
    /** The longest encoding that is written or read. */
    public static final int MAX_BYTES = 64 << 20;

    /** Each factory adds at most one sequence to a path, and each repeat at least doubles the size. */
    private static final int MAX_DEPTH = Shape.MAX_NESTING + Long.SIZE;

    private static final int VERSION = 1;
    private static final int END = 0;
    private static final int RUN = 1;
    private static final int REPEAT = 2;
    private static final int SEQUENCE = 3;

    private ShapeCodec() {}

    /** Returns the encoding, or throws {@link IllegalArgumentException} if it is longer than {@link #MAX_BYTES}. */
    public static byte[] encode(Shape shape) {
        checkLength(shape.encodedSize());
        return new Writer().shape(shape);
    }

    /** Reads an encoding that may come from a peer, or throws {@link IllegalArgumentException}. */
    public static Shape decode(byte[] bytes) {
        checkLength(bytes.length);
        return Shapes.exactly("encoded", new Reader(bytes)::shape);
    }

    static int measure(Shape shape) {
        return new Writer().shape(shape).length;
    }

    private static void checkLength(int length) {
        if (length > MAX_BYTES) {
            throw new IllegalArgumentException("a datatype's description takes " + length + " bytes, but at most "
                    + MAX_BYTES + " can be sent; split the transfer");
        }
    }

    private static final class Writer {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private final IdentityHashMap<TypeNode, Integer> numbers = new IdentityHashMap<>();

        byte[] shape(Shape shape) {
            put(VERSION);
            number(shape.root);
            put(END, shape.start, shape.bounds.explicit() ? 1 : 0);
            if (shape.bounds.explicit()) {
                put(shape.lowerBound(), shape.extent());
            }
            return bytes.toByteArray();
        }

        /** Returns a node's number, writing the node first if it has none. */
        private int number(TypeNode node) {
            Integer known = numbers.get(node);
            if (known != null) {
                return known;
            }
            if (node instanceof Run run) {
                put(RUN, run.element.code(), run.size);
            } else if (node instanceof Repeat repeat) {
                put(REPEAT, repeat.count, repeat.stride, number(repeat.child));
            } else {
                sequence((Sequence) node);
            }
            int number = numbers.size();
            numbers.put(node, number);
            return number;
        }

        private void sequence(Sequence sequence) {
            for (TypeNode child : sequence.children) {
                number(child);
            }
            put(SEQUENCE, sequence.count);
            for (int i = 0; i < sequence.children.length; i++) {
                if (i > 0) {
                    put(sequence.offsets[i] - sequence.offsets[i - 1]);
                }
                put(number(sequence.children[i]));
            }
        }

        private void put(long... values) {
            for (long value : values) {
                put(value);
            }
        }

        private void put(long value) {
            long rest = (value << 1) ^ (value >> 63);
            do {
                long low = rest & 0x7F;
                rest >>>= 7;
                bytes.write((int) (rest == 0 ? low : low | 0x80));
            } while (rest != 0);
        }
    }

    private static final class Reader {
        private final byte[] bytes;
        private final List<TypeNode> nodes = new ArrayList<>();
        private int at;

        Reader(byte[] bytes) {
            this.bytes = bytes;
        }

        Shape shape() {
            next("version", VERSION, VERSION);
            for (int kind = kind(); kind != END; kind = kind()) {
                TypeNode node = switch (kind) {
                    case RUN -> run();
                    case REPEAT -> new Repeat(next("count", 2, Long.MAX_VALUE), next(), child());
                    default -> sequence();
                };
                require(node.depth <= MAX_DEPTH, "it is nested too deeply");
                nodes.add(node);
            }
            require(!nodes.isEmpty(), "it has no node");
            long start = next();
            Bounds bounds = next("bounds flag", 0, 1) == 1 ? Bounds.explicit(next(), next()) : Bounds.NONE;
            require(at == bytes.length, "bytes follow its end");
            TypeNode root = nodes.getLast();
            return new Shape(root, start, bounds, Math.min(root.depth, Shape.MAX_NESTING));
        }

        private int kind() {
            return (int) next("node kind", END, SEQUENCE);
        }

        private Run run() {
            Element element = Element.ofCode((int) next("element", 0, Integer.MAX_VALUE));
            long size = next("run length", 0, Long.MAX_VALUE);
            require(size % element.bytes() == 0, "a run ends within an element");
            return new Run(element, size);
        }

        private Sequence sequence() {
            // A child takes two bytes or more, so a false count cannot make us allocate much.
            int count = (int) next("count", 2, (bytes.length - at) / 2);
            long[] offsets = new long[count];
            TypeNode[] children = new TypeNode[count];
            for (int i = 0; i < count; i++) {
                offsets[i] = i == 0 ? 0 : Math.addExact(offsets[i - 1], next());
                children[i] = child();
            }
            return new Sequence(offsets, children);
        }

        private TypeNode child() {
            TypeNode child = nodes.get((int) next("child", 0, nodes.size() - 1));
            require(child.size > 0, "a child is empty");
            return child;
        }

        private long next(String field, long min, long max) {
            long value = next();
            if (value < min || value > max) {
                throw malformed("its " + field + " is " + value + ", outside [" + min + ", " + max + "]");
            }
            return value;
        }

        private long next() {
            long value = 0;
            for (int shift = 0; ; shift += 7) {
                require(at < bytes.length, "it is cut short");
                byte next = bytes[at++];
                require(shift < 63 || next == 0 || next == 1, "a number is too long");
                value |= (next & 0x7FL) << shift;
                if (next >= 0) {
                    return (value >>> 1) ^ -(value & 1);
                }
            }
        }

        private void require(boolean condition, String otherwise) {
            if (!condition) {
                throw malformed(otherwise);
            }
        }

        private IllegalArgumentException malformed(String reason) {
            return new IllegalArgumentException("malformed datatype at byte " + at + ": " + reason);
        }
    }
}
