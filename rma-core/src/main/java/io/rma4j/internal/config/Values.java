package io.rma4j.internal.config;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses settings' values. A failure's message is the form that was expected. */
final class Values {
    private static final Pattern NUMBER = Pattern.compile("(\\d{1,18}) ?(?:([kmg])(?:i?b)?)?");
    private static final Pattern TIME = Pattern.compile("(\\d{1,6}(?:\\.\\d+)?) ?(ms|s|m|h)?");

    private Values() {}

    static long number(String text) {
        Matcher match = NUMBER.matcher(text.toLowerCase(Locale.ROOT));
        require(match.matches(), "a whole number such as 512, 64k or 2m");
        int shift = match.group(2) == null ? 0 : 10 * (1 + "kmg".indexOf(match.group(2)));
        long value = Long.parseLong(match.group(1));
        require(value <= Long.MAX_VALUE >> shift, "a number below 2^63");
        return value << shift;
    }

    static Duration duration(String text) {
        Matcher match = TIME.matcher(text.toLowerCase(Locale.ROOT));
        require(match.matches(), "a time such as 500ms, 60s or 5m");
        double unit = switch (match.group(2)) {
            case "ms" -> 1e6;
            case "m" -> 60e9;
            case "h" -> 3600e9;
            case null, default -> 1e9;
        };
        return Duration.ofNanos(Math.round(Double.parseDouble(match.group(1)) * unit));
    }

    static void require(boolean met, String expected) {
        if (!met) {
            throw new IllegalArgumentException(expected);
        }
    }
}
