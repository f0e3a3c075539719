package io.rma4j.internal.sim;

import io.rma4j.internal.sim.race.CallSite;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Says what each rank of a stopped run waits for, and where. It needs the turn. */
final class WaitReport {
    /** Of more ranks than this at one line, the rest are only counted. */
    private static final int MOST_AT_ONE_LINE = 64;

    private WaitReport() {}

    static String describe(Cluster cluster, List<SimThread> bodies) {
        List<String> lines = new ArrayList<>();
        Map<String, Integer> counts = new LinkedHashMap<>();
        for (SimRank node : cluster.nodes()) {
            SimThread body = bodies.get(node.rank);
            String place = node.hasLeftBody() ? "after the end of its body" : "at " + CallSite.of(body.thread);
            if (!node.isHalted() && counts.merge(place, 1, Integer::sum) <= MOST_AT_ONE_LINE) {
                lines.add("rank " + node.rank + " " + activity(node, body) + ", " + place);
            }
        }
        counts.forEach((place, count) -> {
            if (count > MOST_AT_ONE_LINE) {
                lines.add("and " + (count - MOST_AT_ONE_LINE) + " more ranks " + place);
            }
        });
        return "\n  " + String.join("\n  ", lines);
    }

    private static String activity(SimRank node, SimThread body) {
        SimCall call = body.call;
        List<String> waits = node.waits();
        String waiting = waits.isEmpty() ? "" : "waits for " + String.join(" and ", waits);
        if (node.hasLeftBody()) {
            return waits.isEmpty() ? "has closed" : waiting;
        }
        if (call != null) {
            return (waits.isEmpty() ? "is" : waiting) + " in " + call.name;
        }
        String state = body.thread.getState() == Thread.State.RUNNABLE ? "runs" : "is blocked";
        return state + " outside the library" + (waits.isEmpty() ? "" : " while another of its threads " + waiting);
    }
}
