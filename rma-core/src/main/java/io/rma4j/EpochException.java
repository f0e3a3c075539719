package io.rma4j;

/** A call that the window's open epochs do not allow. Nothing was sent, and the window stays usable. */
public final class EpochException extends RmaException {
    private static final long serialVersionUID = 1;

    /** Makes an exception that says which call was out of place. */
    public EpochException(String message) {
        super(message);
    }
}
