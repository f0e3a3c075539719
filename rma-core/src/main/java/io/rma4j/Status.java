package io.rma4j;

/**
 * The envelope of a message.
 *
 * @param source the rank that sent it
 * @param tag its tag
 * @param size its size in bytes
 */
public record Status(int source, int tag, long size) {}
