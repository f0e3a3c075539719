package io.rma4j.internal.sim;

import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.schedule.SimThread;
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
        for (SimRank rank : cluster.ranks()) {
            SimThread body = bodies.get(rank.number);
            String place = rank.hasLeftBody() ? "after the end of its body" : "at " + CallSite.of(body.javaThread());
            if (!rank.isHalted() && counts.merge(place, 1, Integer::sum) <= MOST_AT_ONE_LINE) {
                lines.add("rank " + rank.number + " " + activity(rank, body) + ", " + place);
            }
        }
        counts.forEach((place, count) -> {
            if (count > MOST_AT_ONE_LINE) {
                lines.add("and " + (count - MOST_AT_ONE_LINE) + " more ranks " + place);
            }
        });
        return "\n  " + String.join("\n  ", lines);
    }

    private static String activity(SimRank rank, SimThread body) {
        SimCall call = SimCall.of(body);
        List<String> waits = rank.waits();
        String waiting = waits.isEmpty() ? "" : "waits for " + String.join(" and ", waits);
        if (rank.hasLeftBody()) {
            return waits.isEmpty() ? "has closed" : waiting;
        }
        if (call != null) {
            String in = " in " + call.name;
            return waits.isEmpty() ? "is" + in : waiting.contains(in) ? waiting : waiting + in;
        }
        String state = body.javaThread().getState() == Thread.State.RUNNABLE ? "runs" : "is blocked";
        return state + " outside the library" + (waits.isEmpty() ? "" : " while another of its threads " + waiting);
    }
}
