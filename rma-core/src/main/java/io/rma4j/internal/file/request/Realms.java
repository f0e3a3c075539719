package io.rma4j.internal.file.request;

/** How aggregators share a file: aggregator j owns the blocks {@code [base + (j + k * count) * size, +size)}. */
public record Realms(int count, long base, long size) {

    /** Returns the realms that the hints ask for, when a call accesses the offsets {@code [low, high)}. */
    public static Realms choose(Hints hints, int count, long low, long high, long fileSize) {
        if (count == 1) {
            return new Realms(1, 0, FileView.MAX_OFFSET);
        }
        long base = 0;
        long size = hints.get(Hint.REALM_SIZE);
        if (size == Hint.REALMS_BY_ACCESS_RANGE) {
            base = low;
            size = Math.ceilDiv(high - low, count);
        } else if (size == Hint.REALMS_BY_FILE_SIZE) {
            size = Math.ceilDiv(Math.max(fileSize, high), count);
        }
        long alignment = hints.get(Hint.REALM_ALIGNMENT);
        long start = base / alignment * alignment;
        long end = Math.ceilDiv(base + size, alignment) * alignment;
        return new Realms(count, hints.get(Hint.PERSISTENT_REALMS) == 0 ? start : 0, end - start);
    }

    /** Returns where an aggregator's first block that ends above an offset starts, or {@link FileView#MAX_OFFSET}. */
    long blockFrom(int aggregator, long offset) {
        long block = (offset - base) / size;
        block += Math.floorMod(aggregator - block, count);
        return block > (FileView.MAX_OFFSET - base) / size ? FileView.MAX_OFFSET : base + block * size;
    }
}
