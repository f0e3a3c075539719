package io.rma4j.internal.bootstrap;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Settings;
import io.rma4j.internal.config.Setting;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds {@code libpmix}, version 2 or later, and calls its functions. */
@SuppressWarnings("restricted")
final class PmixLibrary {
    private final SymbolLookup symbols;
    private final Map<String, MethodHandle> functions = new ConcurrentHashMap<>();

    PmixLibrary(SymbolLookup symbols) {
        this.symbols = symbols.or(Linker.nativeLinker().defaultLookup());
    }

    static PmixLibrary load(Settings settings) throws IOException {
        return new PmixLibrary(find(settings));
    }

    static SymbolLookup find(Settings settings) throws IOException {
        List<String> candidates =
                settings.text(Setting.PMIX_LIBRARY.key()).map(List::of).orElseGet(PmixLibrary::usualPlaces);
        for (String candidate : candidates) {
            try {
                // Never unloaded: the library keeps threads and exit handlers.
                return SymbolLookup.libraryLookup(candidate, Arena.global());
            } catch (IllegalArgumentException _) {
                // Try the next.
            } catch (IllegalCallerException e) {
                throw new IOException(
                        "PMIx needs the JVM flag --enable-native-access=ALL-UNNAMED (or =io.rma4j on the module path)",
                        e);
            }
        }
        throw new IOException("the launcher offers PMIx, but none of " + candidates
                + " can be loaded; set rma.pmix.library to the path of its libpmix");
    }

    /** The launcher's own copy comes first: it matches the server, and mpirun puts it on no search path. */
    private static List<String> usualPlaces() {
        List<String> places = new ArrayList<>();
        for (String pid = ProcessTree.parent("self");
                !pid.isEmpty() && places.isEmpty();
                pid = ProcessTree.parent(pid)) {
            String maps = ProcessTree.read("/proc/" + pid + "/maps");
            int name = maps.indexOf("/libpmix.so");
            if (name >= 0) {
                places.add(maps.substring(maps.indexOf('/', maps.lastIndexOf('\n', name)), maps.indexOf('\n', name)));
            }
        }
        places.add("libpmix.so.2");
        places.add(System.mapLibraryName("pmix"));
        return places;
    }

    boolean has(String function) {
        return symbols.find(function).isPresent();
    }

    /** Calls a function that returns a status, and throws unless that is success. */
    void call(String function, Object... arguments) throws IOException {
        int status = (int) invoke(function, true, arguments);
        if (status != 0) {
            String meaning = switch (status) {
                case -24 -> " (timed out)";
                case -25 -> " (the launcher cannot be reached)";
                case -46 -> " (not found)";
                default -> "";
            };
            throw new IOException(function + " failed with status " + status + meaning);
        }
    }

    void callVoid(String function, Object... arguments) throws IOException {
        invoke(function, false, arguments);
    }

    /** The arguments' Java types give the C signature: a {@code long} is a {@code size_t}. */
    private Object invoke(String function, boolean hasStatus, Object[] arguments) throws IOException {
        try {
            return functions
                    .computeIfAbsent(function, _ -> bind(function, hasStatus, arguments))
                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IOException("cannot call " + function + " (PMIx 2 or later is needed): " + e, e);
        }
    }

    private MethodHandle bind(String function, boolean hasStatus, Object[] arguments) {
        MemoryLayout[] layouts = new MemoryLayout[arguments.length];
        for (int i = 0; i < layouts.length; i++) {
            layouts[i] = switch (arguments[i]) {
                case Byte _ -> JAVA_BYTE;
                case Integer _ -> JAVA_INT;
                case Long _ -> JAVA_LONG;
                default -> ADDRESS;
            };
        }
        FunctionDescriptor signature =
                hasStatus ? FunctionDescriptor.of(JAVA_INT, layouts) : FunctionDescriptor.ofVoid(layouts);
        return Linker.nativeLinker().downcallHandle(symbols.findOrThrow(function), signature);
    }
}
