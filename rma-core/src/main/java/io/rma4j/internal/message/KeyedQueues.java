package io.rma4j.internal.message;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out queue for each key, from any place in which an entry can be removed at once. It is a hash table
 * whose chains keep their order, and it allocates nothing but its table.
 *
 * @param <T> what the entries stand for
 */
final class KeyedQueues<T> {
    private static final int FIRST_BUCKETS = 8;

    /** A larger table is dropped when it empties, since {@link #entries} looks at all of it. */
    private static final int KEPT_BUCKETS = 512;

    /** A place in a queue, which may be used again once it is removed. */
    static final class Entry<T> {
        final T item;
        private long key;
        private Entry<T> previous = this;
        private Entry<T> next = this;

        Entry(T item) {
            this.item = item;
        }
    }

    /** The first entry of each circular chain. */
    private @Nullable Entry<T>[] buckets = table(FIRST_BUCKETS);

    private int size;

    int size() {
        return size;
    }

    void add(long key, Entry<T> entry) {
        if (size == buckets.length) {
            List<Entry<T>> all = entries();
            buckets = table(4 * size);
            for (Entry<T> moved : all) {
                link(moved);
            }
        }
        entry.key = key;
        link(entry);
        size++;
    }

    @SuppressWarnings("ReferenceEquality")
    @Nullable
    T first(long key) {
        Entry<T> head = buckets[bucket(key)];
        for (Entry<T> entry = head; entry != null; entry = entry.next == head ? null : entry.next) {
            if (entry.key == key) {
                return entry.item;
            }
        }
        return null;
    }

    /** Removes an entry that has been added. */
    @SuppressWarnings("ReferenceEquality")
    void remove(Entry<T> entry) {
        int bucket = bucket(entry.key);
        if (buckets[bucket] == entry) {
            buckets[bucket] = entry.next == entry ? null : entry.next;
        }
        entry.previous.next = entry.next;
        entry.next.previous = entry.previous;
        entry.previous = entry;
        entry.next = entry;
        if (--size == 0 && buckets.length > KEPT_BUCKETS) {
            buckets = table(FIRST_BUCKETS);
        }
    }

    /** Returns every entry. Those of one key are in order. */
    @SuppressWarnings("ReferenceEquality")
    List<Entry<T>> entries() {
        List<Entry<T>> all = new ArrayList<>(size);
        for (int i = 0; all.size() < size; i++) {
            Entry<T> head = buckets[i];
            for (Entry<T> entry = head; entry != null; entry = entry.next == head ? null : entry.next) {
                all.add(entry);
            }
        }
        return all;
    }

    private void link(Entry<T> entry) {
        int bucket = bucket(entry.key);
        Entry<T> head = buckets[bucket];
        if (head == null) {
            buckets[bucket] = entry;
        }
        entry.previous = head == null ? entry : head.previous;
        entry.next = head == null ? entry : head;
        entry.previous.next = entry;
        entry.next.previous = entry;
    }

    private int bucket(long key) {
        return (int) ((key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(buckets.length - 1));
    }

    @SuppressWarnings("unchecked")
    private static <T> @Nullable Entry<T>[] table(int length) {
        return (Entry<T>[]) new Entry<?>[length];
    }
}
