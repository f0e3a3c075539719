package io.rma4j.internal.file.collective;

import io.rma4j.Communicator;
import io.rma4j.RmaException;
import io.rma4j.internal.file.storage.FileErrors;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One collective call on a file, which fails on all ranks or none. Local work goes through {@link #attempt}, which
 * holds a failure back until the ranks next {@link #agree}.
 */
public final class CollectiveFileCall {
    // Every call starts with an all-gather of the same size, so ranks that make different calls get an error.
    private static final int VALUES = 5;
    private static final int NAME = VALUES;
    private static final int FAILED = VALUES + 1;
    private static final int FIELDS = VALUES + 2;
    private static final List<Name> NAMES = List.of(Name.values());

    private final Communicator ranks;
    private final Name name;
    private final Path path;
    private @Nullable Exception failure;

    public enum Name {
        OPEN("open"),
        SET_VIEW("setView"),
        READ_ALL("readAll"),
        WRITE_ALL("writeAll"),
        RESIZE("resize"),
        SYNC("sync");

        final String method;

        Name(String method) {
            this.method = method;
        }
    }

    public interface Work {
        void run() throws IOException;
    }

    public interface Computation<T> {
        T get() throws IOException;
    }

    /** The values that all ranks gave to one {@link #agree}. */
    public static final class Reports {
        private final long[] fields;

        private Reports(long[] fields) {
            this.fields = fields;
        }

        public long get(int rank, int value) {
            return fields[rank * FIELDS + value];
        }

        public int ranks() {
            return fields.length / FIELDS;
        }

        /** Returns the first rank whose value is not rank 0's, or -1. */
        public int firstToDiffer(int value) {
            for (int rank = 1; rank < ranks(); rank++) {
                if (get(rank, value) != get(0, value)) {
                    return rank;
                }
            }
            return -1;
        }
    }

    public CollectiveFileCall(Communicator ranks, Name name, Path path) {
        this.ranks = ranks;
        this.name = name;
        this.path = path;
    }

    /** Does local work, unless some has failed already. */
    public void attempt(Work work) {
        var _ = attempt(
                () -> {
                    work.run();
                    return true;
                },
                false);
    }

    /** Does local work that has a result. If it fails, returns {@code otherwise}, and the next agreement throws. */
    public <T> T attempt(Computation<T> work, T otherwise) {
        try {
            return failure == null ? work.get() : otherwise;
        } catch (RmaException jobFailure) {
            throw jobFailure;
        } catch (IOException | RuntimeException e) {
            failure = e;
            return otherwise;
        }
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Shares a few values among all ranks, or throws on all of them if any has failed. */
    public Reports agree(long... values) {
        long[] mine = Arrays.copyOf(values, FIELDS);
        mine[NAME] = NAMES.indexOf(name);
        mine[FAILED] = hasFailed() ? 1 : 0;
        Reports reports = new Reports(new long[ranks.size() * FIELDS]);
        ranks.allGather(MemorySegment.ofArray(mine), MemorySegment.ofArray(reports.fields));
        int differing = reports.firstToDiffer(NAME);
        if (differing >= 0) {
            throw new RmaException("rank " + differing + " called " + method(reports.get(differing, NAME)) + " on "
                    + path + " while rank 0 called " + method(reports.get(0, NAME)));
        }
        for (int rank = 0; rank < ranks.size(); rank++) {
            if (reports.get(rank, FAILED) != 0) {
                throw failureOf(rank);
            }
        }
        return reports;
    }

    /** Returns the exception for this rank to throw, once all ranks know the first that failed. Collective. */
    RuntimeException failureOf(int rank) {
        byte[] encoded = new byte[FileErrors.ENCODED_BYTES];
        if (rank == ranks.rank() && failure != null) {
            FileErrors.encode(failure, encoded);
        }
        ranks.broadcast(rank, MemorySegment.ofArray(encoded));
        return switch (failure) {
            case null -> FileErrors.decode(rank, name.method, path, encoded);
            case RuntimeException mistake -> mistake;
            default -> FileErrors.of(ranks.rank(), name.method, path, failure);
        };
    }

    private static String method(long code) {
        return code >= 0 && code < NAMES.size() ? NAMES.get((int) code).method : "something else";
    }
}
