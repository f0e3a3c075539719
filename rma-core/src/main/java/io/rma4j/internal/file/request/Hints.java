package io.rma4j.internal.file.request;

import java.util.HashMap;
import java.util.Map;

/** The hints that were given when a file was opened. */
public record Hints(Map<Hint, Long> given) {
    public Hints {
        given = Map.copyOf(given);
    }

    public long get(Hint hint) {
        return given.getOrDefault(hint, hint.byDefault);
    }

    public long aggregation(Direction direction) {
        return get(direction == Direction.READ ? Hint.READ_AGGREGATION : Hint.WRITE_AGGREGATION);
    }

    public long sieving(Direction direction) {
        return get(direction == Direction.READ ? Hint.READ_SIEVING : Hint.WRITE_SIEVING);
    }

    /** Returns these hints, with writes sieved only if that was asked for with {@link Hint#ALWAYS}. */
    public Hints withoutAutomaticWriteSieving() {
        Map<Hint, Long> changed = new HashMap<>(given);
        changed.put(Hint.WRITE_SIEVING, sieving(Direction.WRITE) == Hint.ALWAYS ? Hint.ALWAYS : Hint.NEVER);
        return new Hints(changed);
    }
}
