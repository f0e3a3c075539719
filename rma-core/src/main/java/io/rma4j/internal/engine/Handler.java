package io.rma4j.internal.engine;

/** Acts on one type of record, under the progress lock. It never waits. */
@FunctionalInterface
public interface Handler {
    /** Returns false to be given the same record again later, before any other from that peer. */
    boolean handle(Message message);
}
