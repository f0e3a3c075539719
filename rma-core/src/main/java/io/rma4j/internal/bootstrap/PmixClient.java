package io.rma4j.internal.bootstrap;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;

/** Speaks PMIx through the launcher's C library, whose structures have had these layouts on 64-bit hosts since version 2. */
@SuppressWarnings("restricted")
final class PmixClient implements KeyValueStore {
    private static final long PROC_BYTES = 260;
    private static final long PROC_RANK = 256;
    private static final long VALUE_BYTES = 32;
    private static final long VALUE_DATA = 8;
    private static final long INFO_BYTES = 552;
    private static final long INFO_VALUE = 520;
    private static final short BOOL = 1;
    private static final short STRING = 3;
    private static final short UINT32 = 14;
    private static final byte GLOBAL_SCOPE = 3;
    private static final int WHOLE_JOB = -2;
    private static final int VALUE_LIMIT = 64 << 10;

    private final PmixLibrary library;
    private final MemorySegment self;
    private final int size;

    private PmixClient(PmixLibrary library, MemorySegment self) throws IOException {
        this.library = library;
        this.self = self;
        size = get(WHOLE_JOB, "pmix.job.size", UINT32, value -> value.get(JAVA_INT, VALUE_DATA));
    }

    static KeyValueStore open(PmixLibrary library) throws IOException {
        MemorySegment self = Arena.ofAuto().allocate(PROC_BYTES, Long.BYTES);
        library.call("PMIx_Init", self, NULL, 0L);
        return new PmixClient(library, self);
    }

    @Override
    public int rank() {
        return self.get(JAVA_INT, PROC_RANK);
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int valueLimit() {
        return VALUE_LIMIT;
    }

    @Override
    public void put(String key, String text) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(VALUE_BYTES, Long.BYTES);
            value.set(JAVA_SHORT, 0, STRING);
            value.set(ADDRESS, VALUE_DATA, arena.allocateFrom(text));
            library.call("PMIx_Put", GLOBAL_SCOPE, arena.allocateFrom(key), value);
        }
    }

    @Override
    public void fence() throws IOException {
        library.call("PMIx_Commit");
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment collect = arena.allocate(INFO_BYTES, Long.BYTES);
            collect.setString(0, "pmix.collect");
            collect.set(JAVA_SHORT, INFO_VALUE, BOOL);
            collect.set(JAVA_BOOLEAN, INFO_VALUE + VALUE_DATA, true);
            library.call("PMIx_Fence", NULL, 0L, collect, 1L);
        }
    }

    @Override
    public String get(int owner, String key) throws IOException {
        return get(owner, key, STRING, value -> {
            MemorySegment text = value.get(ADDRESS, VALUE_DATA);
            return text.address() == 0
                    ? ""
                    : text.reinterpret(Integer.MAX_VALUE).getString(0);
        });
    }

    private <T> T get(int owner, String key, short type, Function<MemorySegment, T> reader) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment process = arena.allocate(PROC_BYTES, Long.BYTES).copyFrom(self);
            process.set(JAVA_INT, PROC_RANK, owner);
            MemorySegment result = arena.allocate(ADDRESS);
            library.call("PMIx_Get", process, arena.allocateFrom(key), NULL, 0L, result);
            if (result.get(ADDRESS, 0).address() == 0) {
                throw new IOException("PMIx gave no value for " + key);
            }
            MemorySegment value = result.get(ADDRESS, 0).reinterpret(VALUE_BYTES);
            try {
                if (value.get(JAVA_SHORT, 0) != type) {
                    throw new IOException(
                            "PMIx gave " + key + " the type " + value.get(JAVA_SHORT, 0) + ", not " + type);
                }
                return reader.apply(value);
            } finally {
                free(value);
            }
        }
    }

    /** Older libraries have no function for this. They allocate a value, and a string in it, with libc's malloc. */
    private void free(MemorySegment value) throws IOException {
        if (library.has("PMIx_Value_free")) {
            library.callVoid("PMIx_Value_free", value, 1L);
            return;
        }
        if (value.get(JAVA_SHORT, 0) == STRING) {
            library.callVoid("free", value.get(ADDRESS, VALUE_DATA));
        }
        library.callVoid("free", value);
    }

    @Override
    public void abort(int status, String reason) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            library.call("PMIx_Abort", status, arena.allocateFrom(reason), NULL, 0L);
        }
    }

    @Override
    public void finish() throws IOException {
        library.call("PMIx_Finalize", NULL, 0L);
    }

    /** PMIx can only be left in good order. The launcher learns of a failure when the process exits without that. */
    @Override
    public void release() {}
}
