package io.rma4j;

import java.time.Duration;
import java.util.Optional;

/**
 * A job's settings, as a transport or a bootstrap reads them. Immutable.
 *
 * <p>Each method returns the value that the user gave, else the setting's default, else nothing. It throws {@link
 * IllegalArgumentException}, naming the key, if the value does not have the form asked for.
 */
public interface Settings {
    /** Returns a setting as it was written, without surrounding space. */
    Optional<String> text(String key);

    /** Returns a whole number, which may end in {@code k}, {@code m} or {@code g} for powers of 1,024. */
    Optional<Long> number(String key);

    /** Returns a time: a number with {@code ms}, {@code s}, {@code m} or {@code h}. A bare number is in seconds. */
    Optional<Duration> duration(String key);
}
