package io.rma4j.internal.sim.memory;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.TreeSet;

/** Values that each lie at an {@link AddressRange}, which may overlap others. */
final class RangeIndex<T> {
    /** A search looks at no more entries than this, so that very many overlapping ones cannot make it slow. */
    private static final int MOST_SEARCHED = 256;

    private record Entry<T>(long from, long to, long number, T value) implements Comparable<Entry<T>> {
        @Override
        public int compareTo(Entry<T> other) {
            return from != other.from ? Long.compare(from, other.from) : Long.compare(number, other.number);
        }
    }

    /** The entries of one array, or of all native memory. */
    private static final class Base<T> {
        final TreeSet<Entry<T>> entries = new TreeSet<>();
        long longest;
    }

    private final IdentityHashMap<Object, Base<T>> bases = new IdentityHashMap<>(2);
    private long added;

    /** Adds a value, and returns the action that removes it. */
    Runnable add(AddressRange range, T value) {
        Base<T> base = bases.computeIfAbsent(range.base(), _ -> new Base<>());
        Entry<T> entry = new Entry<>(range.from(), range.to(), ++added, value);
        base.entries.add(entry);
        base.longest = Math.max(base.longest, range.to() - range.from());
        return () -> {
            if (base.entries.remove(entry) && base.entries.isEmpty()) {
                bases.remove(range.base());
            }
        };
    }

    /** Returns the values that share bytes with a range. */
    List<T> find(AddressRange range) {
        Base<T> base = bases.isEmpty() ? null : bases.get(range.base());
        if (base == null || range.from() >= range.to()) {
            return List.of();
        }
        List<T> found = new ArrayList<>(1);
        Entry<T> entry = base.entries.lower(new Entry<>(range.to(), 0, 0, base.entries.first().value));
        for (int searched = 0; searched < MOST_SEARCHED; searched++) {
            if (entry == null || entry.from + base.longest <= range.from()) {
                break;
            }
            if (entry.to > range.from()) {
                found.add(entry.value);
            }
            entry = base.entries.lower(entry);
        }
        return found;
    }
}
