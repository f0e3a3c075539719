package io.rma4j;

import java.lang.foreign.MemorySegment;

/**
 * Runs a handler at another rank for each message sent to it. Messages travel in batches, so a small one costs a few
 * nanoseconds. Make one with {@link Communicator#mailbox}.
 *
 * <p>Each message is handled once, and the messages from one rank to another are handled in the order sent. Messages to
 * oneself queue like any other. A message may wait in a part-filled batch until its sender calls {@link #poll} or
 * {@link #drain}, so drain before any other call in which ranks wait for each other.
 *
 * <p>Handlers run only inside {@link #send}, {@link #poll}, {@link #drain} and {@link #close}, on the calling thread,
 * one at a time and never nested, so plain collections are safe in them. One thread at a time uses a mailbox.
 */
public interface Mailbox extends AutoCloseable {
    /**
     * Acts on the messages that reach one rank. It may send and use windows. {@code poll}, {@code drain}, {@code close}
     * and collectives throw {@link IllegalStateException} in it. What it throws fails the job, as the cause.
     */
    @FunctionalInterface
    interface Handler {
        /**
         * Handles one message.
         *
         * @param box the mailbox, for sending further messages
         * @param source the sender's rank in the mailbox's communicator
         * @param data memory that holds the message, valid until this call returns
         * @param offset where in {@code data} the message begins, a multiple of 8
         * @param length the message's length in bytes
         */
        void handle(Mailbox box, int source, MemorySegment data, long offset, int length);
    }

    /**
     * Sends a message of 16 bytes: {@code a} and then {@code b}, each as a {@code JAVA_LONG}. It waits and throws as
     * {@link #send(int, MemorySegment, long, int)} does.
     */
    void send(int target, long a, long b);

    /**
     * Sends a copy of 0 to 65,536 bytes. The program's call may run handlers, and waits while a target is too far behind.
     * A handler's call never waits: its messages queue, and past {@code rma.mailbox.overflow} of those the job fails.
     *
     * @throws IllegalArgumentException if the target or the length is out of range
     * @throws IndexOutOfBoundsException if the bytes do not lie within {@code data}
     * @throws IllegalStateException if the mailbox is closed
     * @throws RankFailedException if a rank has failed, or has closed the mailbox
     * @throws RmaException if it waits for a rank that waits for this one in another collective
     */
    void send(int target, MemorySegment data, long offset, int length);

    /**
     * Sends part-filled batches, runs the handler for what has arrived, and returns whether it ran. It does not wait.
     *
     * @throws IllegalStateException in a handler, or if the mailbox is closed
     * @throws RankFailedException if a rank has failed, or has closed the mailbox
     */
    boolean poll();

    /**
     * Returns when every message that any rank sent before its call, and all that those led to, has been handled.
     * Collective. No message that a rank sends afterwards is handled inside this call.
     *
     * @throws IllegalStateException in a handler, or if the mailbox is closed
     * @throws RankFailedException if a rank has failed, or has closed the mailbox without entering this drain
     * @throws RmaException if it waits for a rank that waits for this one in another collective
     */
    void drain();

    /**
     * Drains, unless the job has failed or another rank has left, and then closes. In those two cases it throws nothing,
     * so call {@link #drain} before relying on what the handlers did. Closing twice is harmless. A mailbox that is still
     * open when the world closes is not drained.
     *
     * @throws IllegalStateException in a handler
     */
    @Override
    void close();
}
