package io.rma4j.sim;

import io.rma4j.internal.sim.Usage;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * What a simulated job took. Immutable.
 *
 * <p>Times are virtual, and cover the ranks' bodies. Messages and bytes are all that crossed the network: headers,
 * acknowledgements and the closing of the world count, and operations that left in one batch are one message.
 */
public final class Report {
    private static final int MOST_ROWS = 32;

    private final List<Rank> ranks;

    Report(List<Usage> usages) {
        ranks = usages.stream().map(Rank::new).toList();
    }

    /** Returns the time at which the last body returned. */
    public Duration time() {
        return ranks.stream().map(Rank::time).max(Comparator.naturalOrder()).orElseThrow();
    }

    /** Returns the number of messages that all ranks sent. */
    public long messages() {
        return ranks.stream().mapToLong(Rank::messages).sum();
    }

    /** Returns the number of bytes that all ranks sent. */
    public long bytes() {
        return ranks.stream().mapToLong(Rank::bytes).sum();
    }

    /** Returns each rank's figures, in rank order. */
    public List<Rank> ranks() {
        return ranks;
    }

    /** Returns the totals, and a table of the ranks. Of more than 32 ranks it shows those that waited longest. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "predicted time %.6f s, %d messages, %d bytes\n%6s %12s %13s %12s %10s %14s",
                seconds(time()),
                messages(),
                bytes(),
                "rank",
                "time (s)",
                "computing (s)",
                "waiting (s)",
                "messages",
                "bytes"));
        ranks.stream()
                .sorted(Comparator.comparing(Rank::waiting).reversed())
                .limit(MOST_ROWS)
                .sorted(Comparator.comparingInt(rank -> rank.usage.rank()))
                .forEach(rank -> text.append('\n').append(rank));
        if (ranks.size() > MOST_ROWS) {
            text.append("\nand ").append(ranks.size() - MOST_ROWS).append(" ranks that waited no longer");
        }
        return text.toString();
    }

    private static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }

    /** One rank's figures. */
    public static final class Rank {
        private final Usage usage;

        private Rank(Usage usage) {
            this.usage = usage;
        }

        /** Returns the time at which its body returned. */
        public Duration time() {
            return Duration.ofNanos(usage.time());
        }

        /** Returns the time that its body charged with {@link Simulator#compute}. */
        public Duration computing() {
            return Duration.ofNanos(usage.computing());
        }

        /** Returns the time that its body spent waiting for other ranks and the network. */
        public Duration waiting() {
            return Duration.ofNanos(usage.waiting());
        }

        /** Returns the number of messages that it sent. */
        public long messages() {
            return usage.messages();
        }

        /** Returns the number of bytes that it sent. */
        public long bytes() {
            return usage.bytes();
        }

        /** Returns its row of the report's table. */
        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%6d %12.6f %13.6f %12.6f %10d %14d",
                    usage.rank(),
                    seconds(time()),
                    seconds(computing()),
                    seconds(waiting()),
                    messages(),
                    bytes());
        }
    }
}
