package io.rma4j.internal.sim;

/** What one rank took: times in nanoseconds, and the frames and bytes that it sent. */
public record Usage(int rank, long time, long computing, long waiting, long messages, long bytes) {}
