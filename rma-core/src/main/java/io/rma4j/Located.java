package io.rma4j;

/**
 * The result of {@link Communicator#allReduceLocated}.
 *
 * @param value the least or greatest of the ranks' values
 * @param location the lowest location that came with that value
 */
public record Located(double value, long location) {}
