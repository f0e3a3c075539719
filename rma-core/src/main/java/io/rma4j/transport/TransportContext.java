package io.rma4j.transport;

import io.rma4j.Settings;

/** What a transport is told about its job. Ranks are numbered as in the world. Any thread may call it. */
public interface TransportContext {
    /** Returns the rank that the transport serves. */
    int rank();

    /** Returns the number of ranks. */
    int size();

    /** Returns whether this transport carries the frames to and from {@code peer}; never for the rank itself. */
    boolean carries(int peer);

    /** Returns whether every rank runs on this machine and sees the same loopback interface. */
    boolean isLoopbackEnough();

    /** Returns a copy of the 32 random bytes that the job's ranks, and nobody else, know. */
    byte[] secret();

    /** Returns the job's settings. */
    Settings settings();
}
