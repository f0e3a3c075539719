package io.rma4j.internal.type;

import java.util.Arrays;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Compares nodes by structure, in time that follows their number however often they are shared. */
final class NodeEquality {
    /** A union-find forest of the sequences found equal. Only sequences branch, so only they need remembering. */
    private @Nullable IdentityHashMap<Sequence, Sequence> sameAs;

    @SuppressWarnings("ReferenceEquality")
    boolean test(TypeNode a, TypeNode b) {
        if (a == b) {
            return true;
        }
        if (a.hash != b.hash || a.size != b.size) {
            return false;
        }
        return switch (a) {
            case Run x -> b instanceof Run y && x.element == y.element;
            case Repeat x -> b instanceof Repeat y && x.stride == y.stride && test(x.child, y.child);
            case Sequence x -> b instanceof Sequence y && testSequences(x, y);
        };
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean testSequences(Sequence a, Sequence b) {
        if (sameAs == null) {
            sameAs = new IdentityHashMap<>();
        }
        IdentityHashMap<Sequence, Sequence> forest = sameAs;
        if (root(forest, a) == root(forest, b)) {
            return true;
        }
        if (!Arrays.equals(a.offsets, b.offsets)) {
            return false;
        }
        for (int i = 0; i < a.children.length; i++) {
            if (!test(a.children[i], b.children[i])) {
                return false;
            }
        }
        forest.put(root(forest, b), root(forest, a));
        return true;
    }

    private static Sequence root(IdentityHashMap<Sequence, Sequence> forest, Sequence member) {
        Sequence node = member;
        for (Sequence parent = forest.get(node); parent != null; parent = forest.get(node)) {
            Sequence grandparent = forest.getOrDefault(parent, parent);
            forest.put(node, grandparent);
            node = grandparent;
        }
        return node;
    }
}
