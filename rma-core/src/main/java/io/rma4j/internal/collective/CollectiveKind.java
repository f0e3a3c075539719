package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import java.util.ArrayList;
import java.util.List;

/**
 * The kinds of collective. Every record of one carries a signature, so that ranks who disagree find out: the kind (5
 * bits), operation (4), element (3), root (20) and size (32). Large sizes, and lists of them, are hashed.
 */
public enum CollectiveKind {
    BARRIER(0, "barrier"),
    BROADCAST(1, "broadcast"),
    REDUCE(2, "reduce"),
    ALL_REDUCE(3, "allReduce"),
    SCAN(4, "scan"),
    EXCLUSIVE_SCAN(5, "exclusiveScan"),
    REDUCE_SCATTER(6, "reduceScatter"),
    GATHER(7, "gather"),
    SCATTER(8, "scatter"),
    ALL_GATHER(9, "allGather"),
    ALL_TO_ALL(10, "allToAll"),
    FENCE(11, "fence"),
    SPLIT(12, "split"),
    MAKE_WINDOW(13, "allocate, expose or dynamicWindow");

    /** How many of a signature's bits hold its kind, operation and element. */
    static final int KIND_BITS = 12;

    private static final int HASHED = 1 << 31;

    private final int code;
    private final String label;

    CollectiveKind(int code, String label) {
        this.code = code;
        this.label = label;
    }

    public long signature() {
        return code;
    }

    long signature(int root, long size) {
        int folded = size >= 0 && size <= Integer.MAX_VALUE ? (int) size : Long.hashCode(size) | HASHED;
        return code | (root & 0xfffffL) << 12 | (long) folded << 32;
    }

    long signature(int root, long size, Element element, Op op) {
        return signature(root, size) | (Scalars.code(op) + 1L) << 5 | (long) element.code() << 9;
    }

    /** Returns a signature without its root and size. */
    static long kind(long signature) {
        return signature & ((1 << KIND_BITS) - 1);
    }

    String label() {
        return label;
    }

    /** Puts a signature into words. It may come from a peer. */
    static String describe(long signature) {
        CollectiveKind[] all = values();
        int code = (int) signature & 31;
        if (code >= all.length) {
            throw new IllegalArgumentException("no collective has the code " + code);
        }
        CollectiveKind call = all[code];
        List<String> details = new ArrayList<>();
        if (call == BROADCAST || call == REDUCE || call == GATHER || call == SCATTER) {
            details.add("root " + (signature >>> 12 & 0xfffff));
        }
        int op = (int) signature >>> 5 & 15;
        if (op > 0) {
            details.add(Scalars.op(op - 1) + " of " + Element.ofCode((int) signature >>> 9 & 7));
        }
        int size = (int) (signature >>> 32);
        if (size != 0) {
            details.add(size > 0 ? size + " bytes" : "sizes with hash " + Integer.toHexString(size));
        }
        return call.label + (details.isEmpty() ? "" : " (" + String.join(", ", details) + ")");
    }
}
