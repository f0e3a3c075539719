package io.rma4j.internal.sim;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;

/**
 * A window's requests that its rank has not seen end. They are covered just before the engine's fence, flush or unlock,
 * since from then on other ranks may rightly access their buffers, if those lie in a window.
 */
final class PendingRequests {
    /** Beyond this many, the oldest completes early, so that an epoch of any length takes bounded memory. */
    private static final int LIMIT = 1 << 16;

    /** For each request, whether it brings a result. */
    private final SequencedMap<SimRequest, Boolean> all = new LinkedHashMap<>();

    private final Map<Integer, Set<SimRequest>> byTarget = new HashMap<>();

    void makeRoom() {
        while (all.size() >= LIMIT) {
            all.firstEntry().getKey().finishQuietly(true);
        }
    }

    void add(SimRequest request, int target, boolean fetches) {
        all.put(request, fetches);
        byTarget.computeIfAbsent(target, _ -> new LinkedHashSet<>()).add(request);
    }

    void remove(SimRequest request, int target) {
        all.remove(request);
        byTarget.computeIfPresent(target, (_, rest) -> rest.remove(request) && rest.isEmpty() ? null : rest);
    }

    void cover(int target) {
        List.copyOf(byTarget.getOrDefault(target, Set.of())).forEach(request -> cover(request, true));
    }

    void coverAll(boolean decisive) {
        List.copyOf(all.keySet()).forEach(request -> cover(request, decisive));
    }

    private void cover(SimRequest request, boolean decisive) {
        if (all.getOrDefault(request, false)) {
            request.finishQuietly(decisive);
        } else {
            // The covering call waits for a source to be sent, and its thread cannot change it meanwhile.
            request.settle(true, decisive);
        }
    }
}
