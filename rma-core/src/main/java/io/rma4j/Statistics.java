package io.rma4j;

import java.time.Duration;

/**
 * What one rank has done since it joined, over all its communicators and windows. A frame is a batch of the library's
 * records, heartbeats included. Direct accesses to mapped memory make no frames.
 *
 * @param framesSent the frames that transports have taken from this rank
 * @param bytesSent their bytes, with the headers of records but without a transport's own
 * @param framesReceived the frames that this rank has handled
 * @param bytesReceived their bytes, counted in the same way
 * @param waited the time that callers have spent waiting for other ranks, summed over threads; a wait that ends within
 *     a few polls counts as none
 */
public record Statistics(long framesSent, long bytesSent, long framesReceived, long bytesReceived, Duration waited) {}
