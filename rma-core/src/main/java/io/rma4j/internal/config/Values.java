package io.rma4j.internal.config;

import java.time.Duration;
import java.util.Locale;

/**
 * Parses settings' values. A failure's message is the form that was expected. Every job's start comes through here, so
 * it uses no regular expression, whose classes take several milliseconds to load.
 */
public final class Values {
    private Values() {}

    static long number(String text) {
        int digits = digits(text, 0);
        int shift = switch (unit(text, digits)) {
            case "" -> 0;
            case "k", "kb", "kib" -> 10;
            case "m", "mb", "mib" -> 20;
            case "g", "gb", "gib" -> 30;
            default -> -1;
        };
        require(digits >= 1 && digits <= 18 && shift >= 0, "a whole number such as 512, 64k or 2m");
        long value = Long.parseLong(text.substring(0, digits));
        require(value <= Long.MAX_VALUE >> shift, "a number below 2^63");
        return value << shift;
    }

    public static Duration duration(String text) {
        int whole = digits(text, 0);
        int end = text.startsWith(".", whole) ? digits(text, whole + 1) : whole;
        double nanos = switch (unit(text, end)) {
            case "ms" -> 1e6;
            case "", "s" -> 1e9;
            case "m" -> 60e9;
            case "h" -> 3600e9;
            default -> 0;
        };
        require(whole >= 1 && whole <= 6 && end != whole + 1 && nanos > 0, "a time such as 500ms, 60s or 5m");
        String count = text.substring(0, end);
        return Duration.ofNanos(Math.round((end == whole ? Long.parseLong(count) : Double.parseDouble(count)) * nanos));
    }

    /** Returns where the digits that begin at {@code from} end. */
    private static int digits(String text, int from) {
        int end = from;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        return end;
    }

    private static String unit(String text, int from) {
        return text.substring(from).stripLeading().toLowerCase(Locale.ROOT);
    }

    static void require(boolean met, String expected) {
        if (!met) {
            throw new IllegalArgumentException(expected);
        }
    }
}
