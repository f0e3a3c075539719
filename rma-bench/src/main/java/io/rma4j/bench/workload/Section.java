package io.rma4j.bench.workload;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** A JSON object whose values are checked as they are asked for. Every fault is an IllegalArgumentException. */
final class Section {
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final int MAX_DEPTH = 64;
    private static final int MAX_SHOWN = 60;
    private static final int MAX_NUMBER_LENGTH = 1000;

    private final String path;
    private final Map<String, Value> values = new LinkedHashMap<>();

    private sealed interface Value {}

    private record Nested(Section section) implements Value {}

    /** A number or a string; in these files, quotes around a number mean nothing. */
    private record Scalar(String text, boolean quoted) implements Value {}

    private record Unusable(String description) implements Value {}

    private Section(String path) {
        this.path = path;
    }

    static Section read(Path file) {
        JsonFactory factory = JsonFactory.builder()
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
                // So that a NaN is refused by the name of its key, or ignored with it.
                .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .build())
                .build();
        // From bytes, the parser works out the encoding and skips a byte-order mark.
        try (JsonParser parser = factory.createParser(ObjectReadContext.empty(), bytes(file))) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new IllegalArgumentException("expected a JSON object, such as {\"jobs\": {...}}");
            }
            Section root = parse(parser, "");
            if (parser.nextToken() != null) {
                throw new IllegalArgumentException(
                        "more follows the JSON object" + at(parser.currentTokenLocation()) + "; a file holds one job");
            }
            return root;
        } catch (JacksonException e) {
            String where = e.getLocation() == null ? "" : at(e.getLocation());
            // The parser's hint at where an unclosed object began speaks of its own settings.
            String why = e.getOriginalMessage().replaceAll(" \\([^(\\[]*\\[Source:.*", "");
            throw new IllegalArgumentException("invalid JSON" + where + ": " + why, e);
        }
    }

    Section section(String key) {
        if (required(key) instanceof Nested(Section section)) {
            return section;
        }
        throw wrong(key, "an object");
    }

    String text(String key) {
        if (required(key) instanceof Scalar scalar) {
            return scalar.text();
        }
        throw wrong(key, "a string");
    }

    int integer(String key, int least, int most) {
        String expected = "a whole number from " + least + " to " + most;
        BigDecimal number = number(key, expected);
        if (number.compareTo(BigDecimal.valueOf(least)) < 0
                || number.compareTo(BigDecimal.valueOf(most)) > 0
                || number.stripTrailingZeros().scale() > 0) {
            throw wrong(key, expected);
        }
        return number.stripTrailingZeros().intValueExact();
    }

    int integer(String key, int least, int most, int fallback) {
        return has(key) ? integer(key, least, most) : fallback;
    }

    double positive(String key) {
        String expected = "a finite number above 0";
        double number = number(key, expected).doubleValue();
        if (number <= 0 || Double.isInfinite(number)) {
            throw wrong(key, expected);
        }
        return number;
    }

    double positive(String key, double fallback) {
        return has(key) ? positive(key) : fallback;
    }

    IllegalArgumentException wrong(String key, String expected) {
        String found = switch (required(key)) {
            case Nested _ -> "an object";
            case Scalar(String text, boolean quoted) -> quoted ? '"' + shown(text) + '"' : shown(text);
            case Unusable(String description) -> description;
        };
        return new IllegalArgumentException(path + key + " is " + found + ", but must be " + expected);
    }

    private BigDecimal number(String key, String expected) {
        if (!(required(key) instanceof Scalar scalar) || scalar.text().length() > MAX_NUMBER_LENGTH) {
            throw wrong(key, expected);
        }
        try {
            return new BigDecimal(scalar.text().strip());
        } catch (NumberFormatException e) {
            throw wrong(key, expected);
        }
    }

    private Value required(String key) {
        Value value = has(key) ? values.get(key) : null;
        if (value == null) {
            throw new IllegalArgumentException(path + key + " is missing");
        }
        return value;
    }

    /** Unknown keys are ignored, so a key in the wrong case or style would otherwise give way to a default unseen. */
    private boolean has(String key) {
        if (values.containsKey(key)) {
            return true;
        }
        for (String other : values.keySet()) {
            if (letters(other).equals(letters(key))) {
                throw new IllegalArgumentException(
                        path + key + " is missing, but \"" + shown(other) + "\" is there; spell it \"" + key + "\"");
            }
        }
        return false;
    }

    private static Section parse(JsonParser parser, String path) {
        Section section = new Section(path);
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            Value value = switch (parser.nextToken()) {
                case START_OBJECT -> new Nested(parse(parser, path + key + "."));
                case START_ARRAY -> {
                    parser.skipChildren();
                    yield new Unusable("an array");
                }
                case VALUE_STRING -> new Scalar(parser.getString(), true);
                case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Scalar(parser.getString(), false);
                default -> new Unusable(parser.getString());
            };
            section.values.put(key, value);
        }
        return section;
    }

    private static byte[] bytes(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new IllegalArgumentException("larger than 1 MiB, the limit for a workload file");
            }
            return bytes;
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException("no such file", e);
        } catch (AccessDeniedException e) {
            throw new IllegalArgumentException("no permission to read it", e);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read it: " + e.getMessage(), e);
        }
    }

    private static String at(TokenStreamLocation location) {
        return " at line " + location.getLineNr() + ", column " + location.getColumnNr();
    }

    private static String letters(String key) {
        return key.replaceAll("[^\\p{L}\\p{N}]", "").toLowerCase(Locale.ROOT);
    }

    private static String shown(String text) {
        String start = text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
        return start.replaceAll("\\p{Cc}", "?");
    }
}
