/**
 * Two-phase collective I/O, over the public communicator and window interfaces.
 *
 * <p>The request builder ({@code View}, {@code Realms}, {@code RealmCursor}, {@code RoundBuilder}, {@code
 * ClientRequests} and their lists of {@code Pieces}) only computes. {@code TwoPhase} moves data between ranks, and
 * {@code Sieve} between memory and {@code Storage}.
 */
@NullMarked
package io.rma4j.internal.file;

import org.jspecify.annotations.NullMarked;
