package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.type.Element;
import java.util.ArrayList;
import java.util.List;

/**
 * The kinds of collective. Every record of one carries a signature and a size, so that ranks who disagree find out. A
 * signature holds the kind (8 bits), operation (4), element (24) and root (28). The element's field has room for types
 * of the user's own, beyond the codes of {@link Element}.
 */
public enum CollectiveKind {
    BARRIER("barrier", CallType.ALL_TO_ALL),
    BROADCAST("broadcast", CallType.FROM_ROOT),
    REDUCE("reduce", CallType.TO_ROOT),
    ALL_REDUCE("allReduce", CallType.ALL_TO_ALL),
    SCAN("scan", CallType.SCAN),
    EXCLUSIVE_SCAN("exclusiveScan", CallType.SCAN),
    REDUCE_SCATTER("reduceScatter", CallType.ALL_TO_ALL),
    GATHER("gather", CallType.TO_ROOT),
    SCATTER("scatter", CallType.FROM_ROOT),
    ALL_GATHER("allGather", CallType.ALL_TO_ALL),
    ALL_TO_ALL("allToAll", CallType.ALL_TO_ALL),
    FENCE("fence", CallType.FENCE),
    SPLIT("split", CallType.ALL_TO_ALL),
    MAKE_WINDOW("allocate, expose or dynamicWindow", CallType.ALL_TO_ALL);

    private static final int OP_SHIFT = 8;
    private static final int ELEMENT_SHIFT = 12;
    private static final int ROOT_SHIFT = 36;

    /** The low bits of a signature that hold all of a barrier's, or that of a reduction of one {@link Element}. */
    static final int SHORT_BITS = ELEMENT_SHIFT + 4;

    final String label;
    final CallType type;

    CollectiveKind(String label, CallType type) {
        this.label = label;
        this.type = type;
    }

    @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
    public long signature() {
        return ordinal();
    }

    /** Returns what an element and an operation add to a signature. */
    static long reducing(Element element, Op op) {
        return (Scalars.code(op) + 1L) << OP_SHIFT | (element.code() + 1L) << ELEMENT_SHIFT;
    }

    /** Returns what a root adds to a signature. */
    static long rooted(int root) {
        return (long) root << ROOT_SHIFT;
    }

    static CollectiveKind of(long signature) {
        return values()[(int) signature & 0xff];
    }

    boolean hasRoot() {
        return type == CallType.FROM_ROOT || type == CallType.TO_ROOT;
    }

    /** Puts a signature and a size into words. They may come from a peer. A negative size is the hash of several. */
    static String describe(long signature, long size) {
        int code = (int) signature & 0xff;
        int op = (int) signature >>> OP_SHIFT & 0xf;
        int element = (int) (signature >>> ELEMENT_SHIFT) & 0xffffff;
        if (code >= values().length || op > Op.values().length || element > Element.values().length) {
            return "an unknown collective";
        }
        CollectiveKind kind = of(signature);
        List<String> details = new ArrayList<>();
        if (kind.hasRoot()) {
            details.add("root " + (signature >>> ROOT_SHIFT));
        }
        if (element > 0) {
            details.add((op > 0 ? Scalars.op(op - 1) + " of " : "") + Element.ofCode(element - 1));
        }
        if (size != 0) {
            details.add(size > 0 ? size + " bytes" : "sizes with hash " + Integer.toHexString((int) size));
        }
        return kind.label + (details.isEmpty() ? "" : " (" + String.join(", ", details) + ")");
    }
}
