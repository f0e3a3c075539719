package io.rma4j.workload;

import io.rma4j.Request;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Requests by number, forgotten once they are done, whether or not anybody waits for them. */
final class PendingMessages {
    private static final int FIRST_SWEEP = 128;

    private final Map<Long, Request> requests = new LinkedHashMap<>();
    private final int limit;
    private int nextSweep = FIRST_SWEEP;

    PendingMessages(int limit) {
        this.limit = limit;
    }

    /** Adds a request, and if that reaches the limit, waits for any one to finish. */
    void add(long number, Request request) {
        requests.put(number, request);
        if (requests.size() >= nextSweep) {
            sweep();
        }
    }

    /** Waits for a request, unless it is not here. */
    void await(long number) {
        Request request = requests.remove(number);
        if (request != null) {
            request.await();
        }
    }

    void awaitAll() {
        Request.awaitAll(requests.values());
        requests.clear();
    }

    private void sweep() {
        requests.values().removeIf(PendingMessages::succeeded);
        if (requests.size() >= limit) {
            // Not the oldest: its receive may come after those of sends that this rank has yet to start.
            List<Long> numbers = List.copyOf(requests.keySet());
            requests.remove(numbers.get(Request.awaitAny(List.copyOf(requests.values()))));
        }
        // Doubling keeps the cost of sweeps constant per request.
        nextSweep = Math.clamp(2L * requests.size(), FIRST_SWEEP, limit);
    }

    private static boolean succeeded(Request request) {
        if (!request.isDone()) {
            return false;
        }
        // A failed request is done too, and only waiting for it throws its failure.
        request.await();
        return true;
    }
}
