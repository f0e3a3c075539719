package io.rma4j.internal.type;

/** Is shown where the data of a type lies: long blocks one by one, and short ones many at a time, as lists of words. */
public interface BlockVisitor {
    /** The most words in one call. */
    int MOST_WORDS = 512;

    /** No listed offset is further than this from its start. */
    int REACH = 1 << 29;

    /**
     * Returns the base-two logarithm, at most 3, of the size of the words into which the visitor would cut some blocks,
     * or -1 if it can only take them one by one.
     *
     * @param lengthBits the bitwise or of their lengths
     * @param offsetBits the bitwise or of their offsets, which count from {@code start}
     */
    int wordShift(long lengthBits, long start, long offsetBits);

    /** Takes {@code count} blocks of {@code bytes} each, which lie one stride apart. */
    void blocks(long offset, long bytes, long stride, long count);

    /** Takes the words at {@code start + offsets[i]}, for {@code count} values of i from {@code first} on. */
    void words(long start, int[] offsets, int first, int count, int shift);
}
