package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.type.Element;
import java.util.ArrayList;
import java.util.List;

/**
 * The kinds of collective. Every record of one carries a signature and a size, so that ranks who disagree find out. A
 * signature holds the kind (7 bits), {@link #ASYNC} (1), operation (4), element (24) and root (28). For a reducer of the
 * user's own, the element's field holds its size.
 */
public enum CollectiveKind {
    BARRIER("barrier", CallType.ALL_TO_ALL),
    BROADCAST("broadcast", CallType.FROM_ROOT),
    REDUCE("reduce", CallType.TO_ROOT),
    ALL_REDUCE("allReduce", CallType.ALL_TO_ALL),
    ALL_REDUCE_LOCATED("allReduceLocated", CallType.ALL_TO_ALL),
    SCAN("scan", CallType.SCAN),
    EXCLUSIVE_SCAN("exclusiveScan", CallType.SCAN),
    REDUCE_SCATTER("reduceScatter", CallType.ALL_TO_ALL),
    GATHER("gather", CallType.TO_ROOT),
    SCATTER("scatter", CallType.FROM_ROOT),
    ALL_GATHER("allGather", CallType.ALL_TO_ALL),
    ALL_TO_ALL("allToAll", CallType.ALL_TO_ALL),
    FENCE("fence", CallType.FENCE),
    SPLIT("split", CallType.ALL_TO_ALL),
    MAKE_WINDOW("allocate, expose or dynamicWindow", CallType.ALL_TO_ALL),
    MAILBOX("mailbox", CallType.ALL_TO_ALL);

    /** What an {@code Async} call adds to a signature. It matches only its like, as it never takes the short path. */
    static final long ASYNC = 0x80;

    /** The largest element that a reducer may have. */
    static final long MAX_ELEMENT = (1 << 24) - 1;

    private static final int KIND_MASK = 0x7f;
    private static final int REDUCER = 0xf;
    private static final int OP_SHIFT = 8;
    private static final int ELEMENT_SHIFT = 12;
    private static final int ROOT_SHIFT = 36;

    /** The low bits of a signature that hold all of a barrier's, or that of a reduction of one {@link Element}. */
    static final int SHORT_BITS = ELEMENT_SHIFT + 4;

    final String label;
    final String asyncLabel;
    final CallType type;

    CollectiveKind(String label, CallType type) {
        this.label = label;
        this.asyncLabel = label + "Async";
        this.type = type;
    }

    @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
    public long signature() {
        return ordinal();
    }

    /** Returns what an element and an operation add to a signature. */
    static long reducing(Element element, Op op) {
        return (Scalars.code(op) + 1L) << OP_SHIFT | holding(element);
    }

    /** Returns what a reducer with elements of this size adds to a signature. */
    static long reducing(long elementBytes) {
        return REDUCER << OP_SHIFT | elementBytes << ELEMENT_SHIFT;
    }

    /** Returns what an element adds to a signature. */
    static long holding(Element element) {
        return (element.code() + 1L) << ELEMENT_SHIFT;
    }

    /** Returns what a root adds to a signature. */
    static long rooted(int root) {
        return (long) root << ROOT_SHIFT;
    }

    static CollectiveKind of(long signature) {
        return values()[(int) signature & KIND_MASK];
    }

    boolean hasRoot() {
        return type == CallType.FROM_ROOT || type == CallType.TO_ROOT;
    }

    /** Puts a signature and a size into words. They may come from a peer. A negative size is the hash of several. */
    static String describe(long signature, long size) {
        int code = (int) signature & KIND_MASK;
        int op = (int) signature >>> OP_SHIFT & 0xf;
        int element = (int) (signature >>> ELEMENT_SHIFT) & 0xffffff;
        boolean known = op == REDUCER || (op <= Op.values().length && element <= Element.values().length);
        if (code >= values().length || !known) {
            return "an unknown collective";
        }
        CollectiveKind kind = of(signature);
        List<String> details = new ArrayList<>();
        if (kind.hasRoot()) {
            details.add("root " + (signature >>> ROOT_SHIFT));
        }
        if (op == REDUCER) {
            details.add("a reducer of " + element + "-byte elements");
        } else if (element > 0) {
            details.add((op > 0 ? Scalars.op(op - 1) + " of " : "") + Element.ofCode(element - 1));
        }
        if (size != 0) {
            details.add(size > 0 ? size + " bytes" : "sizes with hash " + Integer.toHexString((int) size));
        }
        return ((signature & ASYNC) != 0 ? kind.asyncLabel : kind.label)
                + (details.isEmpty() ? "" : " (" + String.join(", ", details) + ")");
    }
}
