package io.rma4j.bench.workload;

import io.rma4j.workload.Operation;
import io.rma4j.workload.Totals;
import io.rma4j.workload.Workload;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Totals and operations as lines of CSV. */
public final class Tables {
    /** The columns of {@link #totals}. */
    public static final String TOTALS_HEADER = "config,ranks,scope,sends,bytes_sent,receives,allreduces,barriers,"
            + "compute_cycles,expanded_sends,expanded_bytes_sent";

    /** The columns of {@link #operation}. */
    public static final String OPERATIONS_HEADER = "operation,source,target,tag,bytes,requests,seconds";

    private Tables() {}

    /** Returns a row for rank 0, and one for the whole job. */
    public static List<String> totals(String config, Workload workload) {
        String start = row(text(config), workload.size());
        return List.of(row(start, "rank0", cells(workload.totals(0))), row(start, "job", cells(workload.totals())));
    }

    /** Returns an operation's row. A receive does not know its size, so its bytes are 0. */
    public static String operation(Operation operation) {
        return switch (operation) {
            case Operation.Send s -> row("send", s.source(), s.target(), s.tag(), s.bytes(), "", "");
            case Operation.SendAsync s -> row("isend", s.source(), s.target(), s.tag(), s.bytes(), s.request(), "");
            case Operation.Receive r -> row("receive", r.source(), r.target(), r.tag(), 0, "", "");
            case Operation.ReceiveAsync r -> row("ireceive", r.source(), r.target(), r.tag(), 0, r.request(), "");
            case Operation.Wait w -> row("wait", "", "", "", "", w.request(), "");
            case Operation.WaitAll w -> row("wait-all", "", "", "", "", join(" ", w.requests().stream()), "");
            case Operation.Delay d -> row("delay", "", "", "", "", "", plain(d.seconds()));
            case Operation.End _ -> row("end", "", "", "", "", "", "");
        };
    }

    private static String cells(Totals t) {
        return row(
                t.sends(),
                t.bytesSent(),
                t.receives(),
                t.allReduces(),
                t.barriers(),
                t.computeCycles(),
                t.expandedSends(),
                t.expandedBytesSent());
    }

    private static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    /** Keeps a name in one cell, and stops a spreadsheet from taking it for a formula. */
    private static String text(String name) {
        String inert = name.matches("(?s)[=+\\-@\t\r].*") ? "'" + name : name;
        return inert.matches("[^,\"\r\n]*") ? inert : '"' + inert.replace("\"", "\"\"") + '"';
    }

    private static String row(Object... cells) {
        return join(",", Stream.of(cells));
    }

    private static String join(String separator, Stream<?> items) {
        return items.map(String::valueOf).collect(Collectors.joining(separator));
    }
}
