package io.rma4j.internal.type;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Decides exactly whether a node touches a byte twice, without listing its pieces.
 *
 * <p>Walking order does not matter to that, so the node is first <em>sorted</em>: rebuilt of plain bytes, with positive
 * strides, the longest outermost, and ascending offsets. Most regular types, a transpose among them, then ascend, which
 * settles the question. What still interleaves is compared part by part, where the parts' ranges meet.
 */
final class Overlap {
    private final IdentityHashMap<TypeNode, TypeNode> sorted = new IdentityHashMap<>();
    private final IdentityHashMap<TypeNode, Boolean> overlaps = new IdentityHashMap<>();

    private record Dimension(long count, long stride) {}

    private record Part(long offset, TypeNode node) {}

    private Overlap() {}

    static boolean within(TypeNode node) {
        if (node.order.implies(Order.ASCENDING)) {
            return false;
        }
        Overlap overlap = new Overlap();
        return node.size > node.span() || overlap.touchesAByteTwice(overlap.sort(node));
    }

    /** Returns a node that touches the same bytes as often, with its lowest byte first. */
    private TypeNode sort(TypeNode node) {
        TypeNode result = sorted.get(node);
        if (result == null) {
            result = switch (node) {
                case Run run -> new Run(Element.BYTE, run.size);
                case Repeat repeat -> nest(repeat.count, Math.abs(repeat.stride), sort(repeat.child));
                case Sequence sequence -> sortChildren(sequence);
            };
            sorted.put(node, result);
        }
        return result;
    }

    private TypeNode sortChildren(Sequence sequence) {
        List<Part> parts = new ArrayList<>(sequence.children.length);
        for (int i = 0; i < sequence.children.length; i++) {
            TypeNode child = sequence.children[i];
            parts.add(new Part(sequence.offsets[i] + child.low, sort(child)));
        }
        parts.sort(Comparator.comparingLong(Part::offset));
        return join(parts);
    }

    /** Joins sorted parts. A dimension that they all share moves outside, which separates the columns of a matrix. */
    private static TypeNode join(List<Part> parts) {
        if (parts.getFirst().node() instanceof Repeat first
                && parts.stream()
                        .allMatch(part -> part.node() instanceof Repeat other
                                && other.count == first.count
                                && other.stride == first.stride)) {
            parts.replaceAll(part -> new Part(part.offset(), ((Repeat) part.node()).child));
            return nest(first.count, first.stride, join(parts));
        }
        SequenceBuilder builder = new SequenceBuilder(parts.size());
        parts.forEach(part -> builder.add(part.offset(), part.node()));
        TypeNode joined = builder.build();
        return joined instanceof Repeat repeat ? nest(repeat.count, repeat.stride, repeat.child) : joined;
    }

    private static TypeNode nest(long count, long stride, TypeNode child) {
        List<Dimension> dimensions = new ArrayList<>(List.of(new Dimension(count, stride)));
        TypeNode core = child;
        while (core instanceof Repeat repeat) {
            dimensions.add(new Dimension(repeat.count, repeat.stride));
            core = repeat.child;
        }
        dimensions.sort(Comparator.comparingLong(Dimension::stride));
        for (Dimension dimension : dimensions) {
            core = Repeat.of(dimension.count(), dimension.stride(), core);
        }
        return core;
    }

    private boolean touchesAByteTwice(TypeNode node) {
        if (node.order.implies(Order.ASCENDING)) {
            return false;
        }
        Boolean known = overlaps.get(node);
        if (known == null) {
            known = node.size > node.span()
                    || (node instanceof Repeat repeat ? copiesMeet(repeat) : childrenMeet((Sequence) node));
            overlaps.put(node, known);
        }
        return known;
    }

    private boolean copiesMeet(Repeat repeat) {
        TypeNode child = repeat.child;
        for (long i = 1; i < repeat.count && i * repeat.stride < child.high; i++) {
            if (meet(child, 0, child, i * repeat.stride)) {
                return true;
            }
        }
        return touchesAByteTwice(child);
    }

    private boolean childrenMeet(Sequence sequence) {
        long[] offsets = sequence.offsets;
        TypeNode[] children = sequence.children;
        for (int i = 0; i < children.length; i++) {
            if (touchesAByteTwice(children[i])) {
                return true;
            }
            for (int j = i + 1; j < children.length && offsets[j] < offsets[i] + children[i].high; j++) {
                if (meet(children[i], offsets[i], children[j], offsets[j])) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns whether two sorted nodes, at these offsets, share a byte. */
    private static boolean meet(TypeNode a, long atA, TypeNode b, long atB) {
        if (atA >= atB + b.high || atB >= atA + a.high) {
            return false;
        }
        if (atA == atB) {
            return true;
        }
        if (a instanceof Repeat x && b instanceof Repeat y && x.stride == y.stride && x.stride > 0) {
            return meetWithEqualStrides(x, atA, y, atB);
        }
        if (a instanceof Branch branch && (a.high >= b.high || b instanceof Run)) {
            return anyChildMeets(branch, atA, b, atB);
        }
        return !(b instanceof Branch branch) || anyChildMeets(branch, atB, a, atA);
    }

    /** With equal strides only the difference of two copies' indices matters, and few differences are near enough. */
    private static boolean meetWithEqualStrides(Repeat a, long atA, Repeat b, long atB) {
        long stride = a.stride;
        long from = Math.max(1 - b.count, Math.floorDiv(atB - (atA + a.child.high), stride) + 1);
        long to = Math.min(a.count - 1, Math.floorDiv(atB + b.child.high - 1 - atA, stride));
        for (long ahead = from; ahead <= to; ahead++) {
            if (meet(a.child, atA + Math.max(ahead, 0) * stride, b.child, atB + Math.max(-ahead, 0) * stride)) {
                return true;
            }
        }
        return false;
    }

    private static boolean anyChildMeets(Branch branch, long at, TypeNode other, long atOther) {
        if (branch instanceof Repeat repeat && repeat.stride == 0) {
            return meet(repeat.child, at, other, atOther);
        }
        long widest = branch instanceof Sequence sequence ? sequence.widest : branch.child(0).high;
        for (long i = branch.indexBelow(atOther - (at + widest));
                i < branch.count && at + branch.offsetOf(i) < atOther + other.high;
                i++) {
            if (meet(branch.child(i), at + branch.offsetOf(i), other, atOther)) {
                return true;
            }
        }
        return false;
    }
}
