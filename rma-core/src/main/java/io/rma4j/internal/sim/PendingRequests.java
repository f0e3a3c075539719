package io.rma4j.internal.sim;

import io.rma4j.internal.observer.Observer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;

/** A window's requests that its rank has not seen end, and which a fence, flush or unlock therefore covers. */
final class PendingRequests {
    /** Beyond this many, the oldest completes early, so that an epoch of any length takes bounded memory. */
    private static final int LIMIT = 1 << 16;

    private final SequencedSet<RequestObserver> all = new LinkedHashSet<>(0);
    private final Map<Integer, Set<RequestObserver>> byTarget = new HashMap<>();

    void add(RequestObserver request, int target, SimCall call) {
        all.add(request);
        byTarget.computeIfAbsent(target, _ -> new LinkedHashSet<>()).add(request);
        if (all.size() > LIMIT) {
            call.check(() -> all.getFirst().end(call, true, true));
        }
    }

    void remove(RequestObserver request, int target) {
        all.remove(request);
        byTarget.computeIfPresent(target, (_, rest) -> rest.remove(request) && rest.isEmpty() ? null : rest);
    }

    void cover(int target, SimCall call, boolean decisive) {
        List.copyOf(target == Observer.EVERYONE ? all : byTarget.getOrDefault(target, Set.of()))
                .forEach(request -> request.cover(call, decisive));
    }
}
