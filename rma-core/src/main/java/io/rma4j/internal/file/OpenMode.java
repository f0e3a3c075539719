package io.rma4j.internal.file;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.internal.file.request.Hint;
import io.rma4j.internal.file.request.Hints;
import java.nio.file.OpenOption;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;

/** How a file is opened: the JDK's options, read as {@code FileChannel} reads them, and our hints. */
public record OpenMode(Set<OpenOption> options, Hints hints) {

    /** Throws {@link IllegalArgumentException} for an option that makes no sense here. */
    public OpenMode {
        for (OpenOption option : options) {
            if (option == APPEND) {
                throw new IllegalArgumentException("a parallel file cannot APPEND; write at the offset size() instead");
            }
            if (!(option instanceof StandardOpenOption) && option != NOFOLLOW_LINKS) {
                throw new IllegalArgumentException("a parallel file does not support the option " + option);
            }
        }
        Set<OpenOption> effective = new HashSet<>(options);
        if (!effective.contains(WRITE)) {
            effective.add(READ);
            effective.removeAll(Set.of(CREATE, CREATE_NEW, TRUNCATE_EXISTING));
        }
        options = Set.copyOf(effective);
    }

    boolean has(OpenOption option) {
        return options.contains(option);
    }

    /** Returns what a rank passes to the system. Only rank 0 creates; truncation and deletion wait for all ranks. */
    Set<OpenOption> optionsFor(int rank) {
        Set<OpenOption> passed = new HashSet<>(options);
        passed.removeAll(Set.of(TRUNCATE_EXISTING, DELETE_ON_CLOSE));
        if (rank != 0) {
            passed.removeAll(Set.of(CREATE, CREATE_NEW));
        }
        return passed;
    }

    /** Returns a number that is the same in every process for equal modes, as an enum's own hash code is not. */
    long fingerprint() {
        Set<String> names = new TreeSet<>();
        options.forEach(option -> names.add(option.toString()));
        long sum = names.toString().hashCode();
        for (Hint hint : Hint.values()) {
            sum = sum * 0x9E3779B97F4A7C15L + hints.get(hint);
        }
        return sum;
    }
}
