package io.rma4j.bench.cli;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Turns names on the command line into what they choose. No name at all chooses everything. */
final class Choices {
    static final String TRANSPORTS = "auto (the default), shm, tcp, ucx or shm,ucx.";

    private Choices() {}

    static List<String> routes(List<String> names) {
        // UCX is measured only on request, since it needs a native library.
        return names.isEmpty()
                ? List.of("shm", "expose", "tcp")
                : among(List.of("shm", "expose", "tcp", "ucx"), names, "transport");
    }

    static <E extends Enum<E>> List<E> of(Class<E> type, List<String> names, String what) {
        List<String> known = Stream.of(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toList();
        return among(known, names, what).stream()
                .map(name -> Enum.valueOf(type, name.toUpperCase(Locale.ROOT)))
                .toList();
    }

    static List<String> among(List<String> known, List<String> names, String what) {
        for (String name : names) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException(
                        "no " + what + " is named " + name + "; try " + String.join(", ", known));
            }
        }
        return names.isEmpty() ? known : names;
    }
}
