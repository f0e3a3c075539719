package io.rma4j.internal.engine;

/** A communicator whose world, on closing, closes what the layers above it have left open. Any thread may call it. */
public interface ResourceOwner {
    void adopt(AutoCloseable resource);

    void disown(AutoCloseable resource);
}
