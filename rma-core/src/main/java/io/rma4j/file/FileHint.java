package io.rma4j.file;

import io.rma4j.internal.file.request.Hint;
import java.nio.file.OpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Tunes how a {@link ParallelFile} does its work. No hint changes what is read or written. Pass hints to {@link
 * ParallelFile#open} among the other options, the same on all ranks.
 *
 * <p>Hints are immutable values. Each factory throws {@link IllegalArgumentException} for a number outside its range.
 */
public final class FileHint implements OpenOption {
    private static final long MAX_BUFFER = 1L << 30;
    private static final long MAX_REALM = 1L << 50;

    /** When a technique is used. */
    public enum Use {
        /** Where it is likely to pay. This is the default. */
        AUTOMATIC(Hint.AUTOMATIC),
        /** Wherever it is possible. */
        ALWAYS(Hint.ALWAYS),
        /** Nowhere. */
        NEVER(Hint.NEVER);

        private final long value;

        Use(long value) {
            this.value = value;
        }
    }

    final Hint hint;
    final long value;
    private final String text;

    private FileHint(Hint hint, long value, String text) {
        this.hint = hint;
        this.value = value;
        this.text = text;
    }

    /** Sets how much data an aggregator handles in one round: from 1 byte to 1 GiB, and 4 MiB by default. */
    public static FileHint bufferSize(long bytes) {
        return number("bufferSize", Hint.BUFFER_SIZE, bytes, 1, MAX_BUFFER);
    }

    /** Sets how many ranks are aggregators: at least 1, and one for each host by default. At most all ranks are. */
    public static FileHint aggregators(int count) {
        return number("aggregators", Hint.AGGREGATORS, count, 1, Integer.MAX_VALUE);
    }

    /**
     * Sets whether collective reads go through aggregators. Automatically they do when the ranks' ranges interleave,
     * unless all ranks share a host and each reads at least a quarter of its range.
     */
    public static FileHint aggregateReads(Use use) {
        return choice("aggregateReads", Hint.READ_AGGREGATION, use);
    }

    /** Sets whether collective writes go through aggregators. Automatically they do when the ranks' ranges interleave. */
    public static FileHint aggregateWrites(Use use) {
        return choice("aggregateWrites", Hint.WRITE_AGGREGATION, use);
    }

    /** Sets whether a read fetches the holes between its pieces too. Automatically it does for holes up to 16 KiB. */
    public static FileHint sieveReads(Use use) {
        return choice("sieveReads", Hint.READ_SIEVING, use);
    }

    /**
     * Sets whether a write reads and rewrites the holes between its pieces, under a file lock. Automatically it does for
     * holes up to 16 KiB; if the ranks span hosts, only in a collective write, within a range that one rank alone
     * writes. Choose {@link Use#ALWAYS} only if locks reach all hosts, and {@link Use#NEVER} if another program writes
     * to the holes meanwhile without such a lock.
     */
    public static FileHint sieveWrites(Use use) {
        return choice("sieveWrites", Hint.WRITE_SIEVING, use);
    }

    /** Sets the longest span that an independent access sieves: from 1 byte to 1 GiB, and 512 KiB by default. */
    public static FileHint sieveBufferSize(long bytes) {
        return number("sieveBufferSize", Hint.SIEVE_BUFFER_SIZE, bytes, 1, MAX_BUFFER);
    }

    /** Sets the least share of data in a span that is sieved: from 0 percent, the default, to 100. */
    public static FileHint sieveThreshold(int percent) {
        return number("sieveThreshold", Hint.SIEVE_THRESHOLD, percent, 0, 100);
    }

    /**
     * Deals the file out to the aggregators in turn, in blocks of this size: from 1 byte to 2^50. By default each gets an
     * equal part of the range that a call accesses.
     */
    public static FileHint realmSize(long bytes) {
        return number("realmSize", Hint.REALM_SIZE, bytes, 1, MAX_REALM);
    }

    /** Gives each aggregator an equal part of the whole file. It excludes {@link #realmSize}. */
    public static FileHint realmsByFileSize() {
        return new FileHint(Hint.REALM_SIZE, Hint.REALMS_BY_FILE_SIZE, "realmsByFileSize()");
    }

    /** Puts the borders between aggregators at multiples of this size: from 1 byte, the default, to 2^50. */
    public static FileHint realmAlignment(long bytes) {
        return number("realmAlignment", Hint.REALM_ALIGNMENT, bytes, 1, MAX_REALM);
    }

    /** Keeps the first aggregated call's division of the file, so that each byte always has the same aggregator. */
    public static FileHint persistentRealms() {
        return new FileHint(Hint.PERSISTENT_REALMS, 1, "persistentRealms()");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FileHint that && hint == that.hint && value == that.value;
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }

    private static FileHint number(String name, Hint hint, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(
                    "the hint " + name + " must be from " + min + " to " + max + ", but is " + value);
        }
        return new FileHint(hint, value, name + "(" + value + ")");
    }

    private static FileHint choice(String name, Hint hint, Use use) {
        return new FileHint(hint, use.value, name + "(" + use + ")");
    }
}
