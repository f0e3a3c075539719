package io.rma4j.transport.shm;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Keeps a process clear of Linux's limit on its mappings, at which the JVM crashes as soon as it needs one for itself.
 * Counting them is slow, so each count allows a number of new ones before the next. Any thread may call it.
 */
final class MappingBudget {
    /** What is left to the JVM, the program, and other jobs that spend their allowances at the same time. */
    static final int RESERVE = 4096;

    private static final int FIRST_ALLOWANCE = 32;

    /** The rings of up to this many ranks are mapped with no count. As threads of one JVM, they take half the usual limit. */
    private static final int UNCOUNTED_RANKS = 180;

    private static final int LARGEST_ALLOWANCE = 1024;

    private final String limitFile;
    private final int ranks;

    private long allowance;

    /** Makes the budget of one of a host's {@code ranks}, all of which may be threads of this process. */
    MappingBudget(String limitFile, int ranks) {
        this.limitFile = limitFile;
        this.ranks = ranks;
        this.allowance = (long) FIRST_ALLOWANCE + Math.min(ranks, UNCOUNTED_RANKS);
    }

    /** Accounts for a mapping that is about to be made. */
    synchronized void spend() throws IOException {
        if (allowance == 0) {
            String limit = ProcFiles.read(limitFile).strip();
            allowance = limit.isEmpty() ? Long.MAX_VALUE : allowanceUnder(Long.parseLong(limit));
        }
        allowance--;
    }

    private long allowanceUnder(long limit) throws IOException {
        long used = count();
        long spare = limit - Math.min(RESERVE, limit / 8) - used;
        if (spare <= 0) {
            throw new IOException("cannot map more shared memory: this process has " + used + " mappings, and Linux"
                    + " allows " + limit + "; close some windows, or raise vm.max_map_count");
        }
        return Math.clamp(spare / ranks, 1, LARGEST_ALLOWANCE);
    }

    static long count() throws IOException {
        long lines = 0;
        byte[] piece = new byte[8192];
        try (InputStream maps = new FileInputStream("/proc/self/maps")) {
            for (int length = maps.read(piece); length >= 0; length = maps.read(piece)) {
                for (int i = 0; i < length; i++) {
                    lines += piece[i] == '\n' ? 1 : 0;
                }
            }
        }
        return lines;
    }
}
