package io.rma4j.internal.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.ProtocolException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;

/** The {@code name=value} fields of one PMI message. Servers add fields of their own, so unknown ones are ignored. */
final class PmiMessage {
    private static final int MAX_PROSE = 500;

    private final String text;
    private final Map<String, String> fields;

    private PmiMessage(String text, Map<String, String> fields) {
        this.text = text;
        this.fields = fields;
    }

    static PmiMessage parse(String text, char separator) {
        Map<String, String> fields = new HashMap<>();
        int start = 0;
        while (start < text.length()) {
            int next = text.indexOf(separator, start);
            int end = next < 0 ? text.length() : next;
            int equals = text.indexOf('=', start, end);
            if (equals > start) {
                fields.putIfAbsent(text.substring(start, equals), text.substring(equals + 1, end));
            }
            start = end + 1;
        }
        return new PmiMessage(text, fields);
    }

    String command() {
        return fields.getOrDefault("cmd", "");
    }

    boolean has(String name) {
        return fields.containsKey(name);
    }

    /** An absent {@code rc} means success. */
    boolean succeeded() {
        return fields.getOrDefault("rc", "0").equals("0");
    }

    /** Returns this message, if it is a successful {@code command}. */
    PmiMessage expect(String command) throws ProtocolException {
        if (!command().equals(command) || !succeeded()) {
            throw new ProtocolException("expected a successful " + command + ", but got " + quote(text));
        }
        return this;
    }

    String text(String name) throws ProtocolException {
        String value = fields.get(name);
        if (value == null) {
            throw new ProtocolException("no " + name + " in " + quote(text));
        }
        return value;
    }

    int number(String name, int least, int most) throws ProtocolException {
        try {
            int value = Integer.parseInt(text(name));
            if (value >= least && value <= most) {
                return value;
            }
        } catch (NumberFormatException _) {
            // Reported below, with the range.
        }
        throw new ProtocolException(name + " is not a number from " + least + " to " + most + " in " + quote(text));
    }

    /** Returns a field that {@link #escape} wrote, or else as it stands. */
    String prose(String name) {
        String value = fields.getOrDefault(name, "");
        try {
            return URLDecoder.decode(value, UTF_8);
        } catch (IllegalArgumentException _) {
            return value;
        }
    }

    /** Makes the start of any text safe as a value in either version. */
    static String escape(String prose) {
        return URLEncoder.encode(prose.substring(0, Math.min(prose.length(), MAX_PROSE)), UTF_8);
    }

    /** Makes a peer's bytes fit for an error message. */
    static String quote(String text) {
        String start = text.length() > 120 ? text.substring(0, 120) + "..." : text;
        return '"' + start.replaceAll("[^ -~]", "?") + '"';
    }
}
