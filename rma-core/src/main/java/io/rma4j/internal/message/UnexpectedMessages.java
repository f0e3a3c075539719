package io.rma4j.internal.message;

import io.rma4j.internal.message.KeyedQueues.Entry;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait for their receives. Finding the earliest that matches takes constant time, whatever else is
 * waiting: once a receive has had to look past the first message, all are also queued by the keys of its pattern.
 */
final class UnexpectedMessages {
    /** The pattern that matches everything, whose queue is therefore the order of arrival. */
    private static final int ALL = Envelope.ANY_SOURCE | Envelope.ANY_TAG;

    private final KeyedQueues<Envelope> queues = new KeyedQueues<>();

    /** A bit for each pattern by whose keys the messages are queued. */
    private int indexed = 1 << ALL;

    void add(Envelope envelope) {
        for (int pattern = 0; pattern < Envelope.PATTERNS; pattern++) {
            if (((indexed >> pattern) & 1) != 0) {
                enqueue(envelope, pattern);
            }
        }
    }

    @Nullable
    Envelope first(int source, int tag) {
        Envelope oldest = queues.size() == 0 ? null : queues.first(Envelope.key(ALL, 0, 0));
        int pattern = Envelope.patternOf(source, tag);
        long key = Envelope.key(pattern, source, tag);
        if (oldest == null || oldest.key(pattern) == key) {
            return oldest;
        }
        if (((indexed >> pattern) & 1) == 0) {
            indexed |= 1 << pattern;
            for (Entry<Envelope> entry : queues.entries()) {
                if (entry.equals(entry.item.entries[ALL])) {
                    enqueue(entry.item, pattern);
                }
            }
        }
        return queues.first(key);
    }

    /** Finds an offer. That is rare, so it may look at everything. */
    @Nullable
    Envelope offer(Partner sender, long id) {
        for (Entry<Envelope> entry : queues.entries()) {
            if (entry.item.id == id && entry.item.sender.rank == sender.rank) {
                return entry.item;
            }
        }
        return null;
    }

    void remove(Envelope envelope) {
        for (Entry<Envelope> entry : envelope.entries) {
            if (entry != null) {
                queues.remove(entry);
            }
        }
        if (queues.size() == 0) {
            indexed = 1 << ALL;
        }
    }

    private void enqueue(Envelope envelope, int pattern) {
        Entry<Envelope> entry = new Entry<>(envelope);
        queues.add(envelope.key(pattern), entry);
        envelope.entries[pattern] = entry;
    }
}
