package io.rma4j.workload;

/**
 * What one rank or a whole workload does. A send-receive counts as one send and one receive.
 *
 * @param sends the sends that the skeleton makes itself, asynchronous ones included
 * @param bytesSent the bytes in those sends
 * @param receives the receives that it makes itself
 * @param allReduces its calls of {@link Rank#allReduce}
 * @param barriers its calls of {@link Rank#barrier}
 * @param computeCycles the cycles given to {@link Rank#compute}
 * @param expandedSends all sends, with those of barriers and all-reduces
 * @param expandedBytesSent the bytes in all sends
 */
public record Totals(
        long sends,
        long bytesSent,
        long receives,
        long allReduces,
        long barriers,
        long computeCycles,
        long expandedSends,
        long expandedBytesSent) {}
