package io.rma4j;

/** What a rank knows about the epochs on either side of a fence. A fence synchronises the ranks whatever its hints. */
public enum FenceHint {
    /** The fence ends no epoch: this rank has issued no operation since the last one. */
    NO_PRECEDE,
    /** The fence opens no epoch: this rank issues no operation until it opens another. */
    NO_SUCCEED
}
